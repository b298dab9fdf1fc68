# yaml-language-server: $schema=../../../docs/policy.schema.json
# A finished job gives its cluster back within an hour.
apiVersion: raygate.io/v1alpha1
kind: Policy
spec:
  custom:
  - name: job-cleanup
    kinds: [RayJob, RayCronJob]
    expression: >-
      [object.spec.?jobTemplate.orValue(object.spec)].all(job, has(job.clusterSelector) ||
      job.?shutdownAfterJobFinishes.orValue(false) && job.ttlSecondsAfterFinished <= 3600)
    message: keeps its cluster for more than an hour after the job ends
    fix: "Set shutdownAfterJobFinishes: true, and ttlSecondsAfterFinished to at most 3600."
    failing: {job: {shutdownAfterJobFinishes: true, ttlSecondsAfterFinished: 86400}}
    passing: {job: {shutdownAfterJobFinishes: true, ttlSecondsAfterFinished: 600}}
