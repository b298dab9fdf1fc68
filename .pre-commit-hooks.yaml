- id: raygate
  name: raygate check
  description: Check RayCluster, RayJob, RayService and RayCronJob manifests, and raygate policies.
  # pre-commit names every changed file, whether or not it is a whole manifest.
  entry: raygate check --force-exclude
  language: python
  files: \.(ya?ml|json)$
  # One process sees every file, so a Namespace's labels reach the clusters in it.
  require_serial: true
