- id: raygate
  name: raygate check
  description: Check RayCluster, RayJob, RayService and RayCronJob manifests, and raygate policies.
  entry: raygate check
  language: python
  files: \.(ya?ml|json)$
  # Helm templates are not YAML until they are rendered.
  exclude: (^|/)templates/
  # One process sees every file, so a Namespace's labels reach the clusters in it.
  require_serial: true
