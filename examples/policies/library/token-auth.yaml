# yaml-language-server: $schema=../../../docs/policy.schema.json
# Without a token, whoever can reach a cluster can run code on it.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: token-auth
    expression: cluster.?authOptions.mode.orValue('') == 'token'
    path: cluster.authOptions.mode
    message: is not token
    fix: "Set authOptions: {mode: token}. It needs Ray 2.52 or later."
    failing: {}
    passing: {cluster: {authOptions: {mode: token}}}
