image:
  # Build the Dockerfile and push it where your nodes can pull it.
  repository: raygate
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The `spec` of a raygate Policy. A change takes effect without a restart.
policy: {}

batchScheduler:
  # The default scheduler, over the policy's: default, koordinator, volcano, yunikorn,
  # scheduler-plugins or kai.
  name: ""
  # Deprecated: KubeRay's old way to say `name: volcano`. Setting both is an error.
  enabled: false

# companion: KubeRay makes pods; raygate keeps PodGroups and audits existing clusters.
# standalone: there is no KubeRay; raygate also makes pods, Services, RBAC and status.
# off: webhooks only. After turning the loop off, lift its scheduling gates as the notes say.
reconcile: companion

# Install raygate's own RayCluster CRD. Only for `standalone`, where KubeRay's is absent.
installCRD: false

# What happens to Ray resources and Ray pods while raygate cannot be reached. Under Ignore, a pod
# can miss its gang and its autoscaler settings, which nothing mends later.
failurePolicy: Fail

# Never sent to raygate. Its own namespace and kube-system are always excluded.
excludedNamespaces: []

certificate:
  # self: raygate makes and renews its own CA. cert-manager: cert-manager does.
  source: self
  # For cert-manager: an issuer of yours, such as {kind: ClusterIssuer, name: internal-ca}.
  # It must fill in ca.crt. Left empty, the chart adds a private CA.
  issuerRef: {}

# Both need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  labels: {}
alerts:
  enabled: false
  labels: {}

# debug adds a line for every review.
logLevel: info

replicas: 2
resources:
  # No CPU limit: throttling would delay every create.
  requests: {cpu: 100m, memory: 192Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
podAnnotations: {}
