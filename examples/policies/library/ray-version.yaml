# yaml-language-server: $schema=../../../docs/policy.schema.json
# No Ray older than 2.40. The rule ray-version-differs holds rayVersion to the image.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: ray-version
    expression: >-
      isSemver(cluster.?rayVersion.orValue('')) && semver(cluster.rayVersion) >= semver('2.40.0')
    path: cluster.rayVersion
    message: is missing, or older than 2.40
    fix: Use Ray 2.40 or later, and state its version.
    failing: {cluster: {rayVersion: 2.9.3}}
    passing: {cluster: {rayVersion: 2.52.0}}
