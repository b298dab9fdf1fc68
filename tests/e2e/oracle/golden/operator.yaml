# The operator's configuration, and also the policy's `kuberay` block.
headSidecarContainers:
- {name: logs, image: fluent-bit, resources: {requests: {cpu: 100m}}}
workerSidecarContainers:
- {name: metrics, image: exporter, resources: {limits: {cpu: "1"}}}
defaultContainerEnvs:
- {name: SITE, value: operator}
- {name: RAY_AUTH_MODE, value: disabled}
