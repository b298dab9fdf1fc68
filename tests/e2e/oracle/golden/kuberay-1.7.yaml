# Written by record.py.
groups:
- metadata:
    annotations: null
    generateName: chat-c5xvg-cpu-worker-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: chat-c5xvg,
      ray.io/group: cpu, ray.io/identifier: chat-c5xvg-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker,
      ray.io/serve: 'true', ray.io/worker-group-replica-index: '0'}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start  --address=chat-c5xvg-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080 ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - {name: FQ_RAY_IP, value: chat-c5xvg-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: chat-c5xvg-head-svc}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start  --address=chat-c5xvg-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080 '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_timeout_ms_task_wait_for_death_info, value: '0'}
      - {name: RAY_gcs_server_request_timeout_seconds, value: '5'}
      - {name: RAY_SERVE_KV_TIMEOUT_S, value: '5'}
      - {name: RAY_ADDRESS, value: 'chat-c5xvg-head-svc.default.svc.cluster.local:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        exec:
          command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz
              | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8000/-/healthz | grep success']
        failureThreshold: 1
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: exporter
      imagePullPolicy: Always
      name: metrics
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - args: ["\n\t\t\t\t\tSECONDS=0\n\t\t\t\t\twhile true; do\n\t\t\t\t\t\tif (( SECONDS <= 120 )); then\n\
          \t\t\t\t\t\t\tif ray health-check --address chat-c5xvg-head-svc.default.svc.cluster.local:6379\
          \ > /dev/null 2>&1; then\n\t\t\t\t\t\t\t\techo \"GCS is ready.\"\n\t\t\t\t\t\t\t\tbreak\n\t\t\
          \t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Waiting for GCS to be ready.\"\n\
          \t\t\t\t\t\telse\n\t\t\t\t\t\t\tif ray health-check --address chat-c5xvg-head-svc.default.svc.cluster.local:6379;\
          \ then\n\t\t\t\t\t\t\t\techo \"GCS is ready. Any error messages above can be safely ignored.\"\
          \n\t\t\t\t\t\t\t\tbreak\n\t\t\t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Still\
          \ waiting for GCS to be ready. For troubleshooting, refer to the FAQ at https://docs.ray.io/en/master/cluster/kubernetes/troubleshooting.html.\"\
          \n\t\t\t\t\t\tfi\n\t\t\t\t\t\tsleep 5\n\t\t\t\t\tdone\n\t\t\t\t"]
      command: [/bin/bash, -c, --]
      env:
      - {name: FQ_RAY_IP, value: chat-c5xvg-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: chat-c5xvg-head-svc}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      name: wait-gcs-ready
      resources:
        limits: {cpu: 200m, memory: 256Mi}
        requests: {cpu: 200m, memory: 256Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory}
      name: shared-mem
- metadata:
    annotations: {ray.io/ft-enabled: 'false', ray.io/kuberay-version: v1.7.0, ray.io/upgrade-strategy-recreate-hash: R3J80U0UL3UDUQ9JHN7H89SDTS90565N}
    generateName: chat-c5xvg-head-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: chat-c5xvg,
      ray.io/group: headgroup, ray.io/identifier: chat-c5xvg-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head,
      ray.io/serve: 'false'}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --metrics-export-port=8080 ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --metrics-export-port=8080 '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_timeout_ms_task_wait_for_death_info, value: '0'}
      - {name: RAY_gcs_server_request_timeout_seconds, value: '5'}
      - {name: RAY_SERVE_KV_TIMEOUT_S, value: '5'}
      - {name: RAY_ADDRESS, value: '127.0.0.1:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_USAGE_STATS_EXTRA_TAGS, value: kuberay_version=v1.7.0;kuberay_crd=RayService}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: fluent-bit
      imagePullPolicy: Always
      name: logs
      resources:
        requests: {cpu: 100m}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory}
      name: shared-mem
- metadata:
    annotations: {ray.io/ft-enabled: 'false', ray.io/kuberay-version: v1.7.0, ray.io/upgrade-strategy-recreate-hash: D0L5C3HN3H9K9I077DO2TU9SOHPCCF2V}
    generateName: devices-head-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: devices,
      ray.io/group: headgroup, ray.io/identifier: devices-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head,
      team: vision}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --disable-usage-stats  --include-log-monitor=true  --memory=4294967296  --metrics-export-port=8080  --no-monitor  --num-cpus=0 ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --disable-usage-stats  --include-log-monitor=true  --memory=4294967296  --metrics-export-port=8080  --no-monitor  --num-cpus=0 '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_ADDRESS, value: '127.0.0.1:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_USAGE_STATS_EXTRA_TAGS, value: kuberay_version=v1.7.0;kuberay_crd=RayCluster}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      name: ray
      ports:
      - {containerPort: 6379, name: gcs, protocol: TCP}
      - {containerPort: 8265, name: dashboard, protocol: TCP}
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      resources:
        limits: {cpu: '2', memory: 4Gi}
        requests: {cpu: '2', memory: 4Gi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
      - {mountPath: /tmp/ray, name: ray-logs}
    - args: [ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME) --cluster-namespace $(RAY_CLUSTER_NAMESPACE)]
      command: [/bin/bash, -c, --]
      env:
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_HEAD_POD_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - {name: KUBERAY_CRD_VER, value: v1}
      - {name: KUBERAY_GEN_AUTOSCALER_START_CMD, value: ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME)
          --cluster-namespace $(RAY_CLUSTER_NAMESPACE)}
      - {name: AUTOSCALER_MAX_NUM_FAILURES, value: '9'}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      name: autoscaler
      resources:
        limits: {cpu: '1', memory: 1Gi}
        requests: {cpu: '1', memory: 1Gi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /tmp/ray, name: ray-logs}
    - image: fluent-bit
      imagePullPolicy: Always
      name: logs
      resources:
        requests: {cpu: 100m}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: devices
    serviceAccountName: devices
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory, sizeLimit: 4Gi}
      name: shared-mem
    - emptyDir: {}
      name: ray-logs
- metadata:
    annotations: null
    generateName: devices-mig-worker-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: devices,
      ray.io/group: mig, ray.io/identifier: devices-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker,
      ray.io/worker-group-replica-index: '0'}
  pods: 1
  spec:
    containers:
    - args: [' pip  install  torch  && ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start  --address=devices-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080  --num-cpus=2  --num-gpus=2  --plasma-directory=/scratch ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - {name: FQ_RAY_IP, value: devices-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: devices-head-svc}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start  --address=devices-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080  --num-cpus=2  --num-gpus=2  --plasma-directory=/scratch '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_ADDRESS, value: 'devices-head-svc.default.svc.cluster.local:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.53.0-gpu
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      resources:
        limits: {nvidia.com/mig-1g.10gb: '2'}
        requests: {cpu: 1500m, memory: 8Gi, nvidia.com/mig-1g.10gb: '2'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    - image: exporter
      imagePullPolicy: Always
      name: metrics
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - args: ["\n\t\t\t\t\tSECONDS=0\n\t\t\t\t\twhile true; do\n\t\t\t\t\t\tif (( SECONDS <= 120 )); then\n\
          \t\t\t\t\t\t\tif ray health-check --address devices-head-svc.default.svc.cluster.local:6379\
          \ > /dev/null 2>&1; then\n\t\t\t\t\t\t\t\techo \"GCS is ready.\"\n\t\t\t\t\t\t\t\tbreak\n\t\t\
          \t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Waiting for GCS to be ready.\"\n\
          \t\t\t\t\t\telse\n\t\t\t\t\t\t\tif ray health-check --address devices-head-svc.default.svc.cluster.local:6379;\
          \ then\n\t\t\t\t\t\t\t\techo \"GCS is ready. Any error messages above can be safely ignored.\"\
          \n\t\t\t\t\t\t\t\tbreak\n\t\t\t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Still\
          \ waiting for GCS to be ready. For troubleshooting, refer to the FAQ at https://docs.ray.io/en/master/cluster/kubernetes/troubleshooting.html.\"\
          \n\t\t\t\t\t\tfi\n\t\t\t\t\t\tsleep 5\n\t\t\t\t\tdone\n\t\t\t\t"]
      command: [/bin/bash, -c, --]
      env:
      - {name: FQ_RAY_IP, value: devices-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: devices-head-svc}
      image: rayproject/ray:2.53.0-gpu
      imagePullPolicy: IfNotPresent
      name: wait-gcs-ready
      resources:
        limits: {cpu: 200m, memory: 256Mi}
        requests: {cpu: 200m, memory: 256Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
- metadata:
    annotations: null
    generateName: devices-tpu-worker-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: devices,
      ray.io/group: tpu, ray.io/identifier: devices-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker,
      ray.io/replica-host-index: '0', ray.io/worker-group-replica-index: '0', ray.io/worker-group-replica-name: tpu-42p2h}
  pods: 2
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start  --address=devices-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --memory=16000000000  --metrics-export-port=8080  --num-cpus=8  --resources=''{"TPU":4}'' ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: own}
      - {name: RAY_AUTH_MODE, value: disabled}
      - {name: FQ_RAY_IP, value: devices-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: devices-head-svc}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start  --address=devices-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --memory=16000000000  --metrics-export-port=8080  --num-cpus=8  --resources=''{"TPU":4}'' '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_ADDRESS, value: 'devices-head-svc.default.svc.cluster.local:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      resources:
        limits: {cpu: '8', google.com/tpu: '4', memory: 16G}
        requests: {cpu: '8', google.com/tpu: '4', memory: 16G}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: exporter
      imagePullPolicy: Always
      name: metrics
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - env:
      - {name: FQ_RAY_IP, value: devices-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: devices-head-svc}
      image: busybox
      imagePullPolicy: Always
      name: fetch
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    - args: ["\n\t\t\t\t\tSECONDS=0\n\t\t\t\t\twhile true; do\n\t\t\t\t\t\tif (( SECONDS <= 120 )); then\n\
          \t\t\t\t\t\t\tif ray health-check --address devices-head-svc.default.svc.cluster.local:6379\
          \ > /dev/null 2>&1; then\n\t\t\t\t\t\t\t\techo \"GCS is ready.\"\n\t\t\t\t\t\t\t\tbreak\n\t\t\
          \t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Waiting for GCS to be ready.\"\n\
          \t\t\t\t\t\telse\n\t\t\t\t\t\t\tif ray health-check --address devices-head-svc.default.svc.cluster.local:6379;\
          \ then\n\t\t\t\t\t\t\t\techo \"GCS is ready. Any error messages above can be safely ignored.\"\
          \n\t\t\t\t\t\t\t\tbreak\n\t\t\t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Still\
          \ waiting for GCS to be ready. For troubleshooting, refer to the FAQ at https://docs.ray.io/en/master/cluster/kubernetes/troubleshooting.html.\"\
          \n\t\t\t\t\t\tfi\n\t\t\t\t\t\tsleep 5\n\t\t\t\t\tdone\n\t\t\t\t"]
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: own}
      - {name: FQ_RAY_IP, value: devices-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: devices-head-svc}
      image: rayproject/ray:2.53.0
      imagePullPolicy: IfNotPresent
      name: wait-gcs-ready
      resources:
        limits: {cpu: 200m, memory: 256Mi}
        requests: {cpu: 200m, memory: 256Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory, sizeLimit: 16G}
      name: shared-mem
- metadata:
    annotations: {ray.io/external-storage-namespace: guarded, ray.io/ft-enabled: 'true', ray.io/kuberay-version: v1.7.0,
      ray.io/upgrade-strategy-recreate-hash: AB7SM6I1PG9TBRC18MHU681L13PVBL49}
    generateName: guarded-head-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: guarded,
      ray.io/group: headgroup, ray.io/identifier: guarded-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --memory=4294967296  --metrics-export-port=8080  --no-monitor  --redis-password=$REDIS_PASSWORD ']
      command: [/bin/bash, -c, --]
      env:
      - {name: RAY_enable_autoscaler_v2, value: 'true'}
      - {name: RAY_external_storage_namespace, value: guarded}
      - {name: RAY_REDIS_ADDRESS, value: 'redis:6379'}
      - name: REDIS_PASSWORD
        valueFrom:
          secretKeyRef: {key: password, name: redis}
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {key: auth_token, name: guarded}
      - {name: SITE, value: operator}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --memory=4294967296  --metrics-export-port=8080  --no-monitor  --redis-password=$REDIS_PASSWORD '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_ADDRESS, value: '127.0.0.1:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_USAGE_STATS_EXTRA_TAGS, value: kuberay_version=v1.7.0;kuberay_crd=RayCluster}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.56.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      resources:
        limits: {memory: 4Gi}
        requests: {memory: 4Gi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
      - {mountPath: /tmp/ray, name: ray-logs}
    - args: [ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME) --cluster-namespace $(RAY_CLUSTER_NAMESPACE)]
      command: [/bin/bash, -c, --]
      env:
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_HEAD_POD_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - {name: KUBERAY_CRD_VER, value: v1}
      - {name: KUBERAY_GEN_AUTOSCALER_START_CMD, value: ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME)
          --cluster-namespace $(RAY_CLUSTER_NAMESPACE)}
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {key: auth_token, name: guarded}
      image: rayproject/ray:2.56.0
      imagePullPolicy: IfNotPresent
      name: autoscaler
      resources:
        limits: {cpu: 500m, memory: 512Mi}
        requests: {cpu: 500m, memory: 512Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /tmp/ray, name: ray-logs}
    - image: fluent-bit
      imagePullPolicy: Always
      name: logs
      resources:
        requests: {cpu: 100m}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: guarded
    serviceAccountName: guarded
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory, sizeLimit: 4Gi}
      name: shared-mem
    - emptyDir: {}
      name: ray-logs
- metadata:
    annotations: null
    generateName: guarded-labelled-worker-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: guarded,
      ray.io/group: labelled, ray.io/identifier: guarded-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker,
      ray.io/worker-group-replica-index: '0', zone: a}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start  --address=guarded-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --labels=zone=a  --metrics-export-port=8080  --num-cpus=3  --resources=''{"licences":2}'' ']
      command: [/bin/bash, -c, --]
      env:
      - {name: RAY_gcs_rpc_server_reconnect_timeout_s, value: '600'}
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {key: auth_token, name: guarded}
      - {name: SITE, value: operator}
      - {name: FQ_RAY_IP, value: guarded-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: guarded-head-svc}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start  --address=guarded-head-svc.default.svc.cluster.local:6379  --block  --dashboard-agent-listen-port=52365  --labels=zone=a  --metrics-export-port=8080  --num-cpus=3  --resources=''{"licences":2}'' '}
      - {name: RAY_PORT, value: '6379'}
      - {name: RAY_ADDRESS, value: 'guarded-head-svc.default.svc.cluster.local:6379'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.56.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 120
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        failureThreshold: 10
        httpGet: {path: /api/healthz, port: 52365, scheme: HTTP}
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      resources:
        limits: {cpu: '4'}
        requests: {cpu: '4'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: exporter
      imagePullPolicy: Always
      name: metrics
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - args: ["\n\t\t\t\t\tSECONDS=0\n\t\t\t\t\twhile true; do\n\t\t\t\t\t\tif (( SECONDS <= 120 )); then\n\
          \t\t\t\t\t\t\tif ray health-check --address guarded-head-svc.default.svc.cluster.local:6379\
          \ > /dev/null 2>&1; then\n\t\t\t\t\t\t\t\techo \"GCS is ready.\"\n\t\t\t\t\t\t\t\tbreak\n\t\t\
          \t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Waiting for GCS to be ready.\"\n\
          \t\t\t\t\t\telse\n\t\t\t\t\t\t\tif ray health-check --address guarded-head-svc.default.svc.cluster.local:6379;\
          \ then\n\t\t\t\t\t\t\t\techo \"GCS is ready. Any error messages above can be safely ignored.\"\
          \n\t\t\t\t\t\t\t\tbreak\n\t\t\t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Still\
          \ waiting for GCS to be ready. For troubleshooting, refer to the FAQ at https://docs.ray.io/en/master/cluster/kubernetes/troubleshooting.html.\"\
          \n\t\t\t\t\t\tfi\n\t\t\t\t\t\tsleep 5\n\t\t\t\t\tdone\n\t\t\t\t"]
      command: [/bin/bash, -c, --]
      env:
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {key: auth_token, name: guarded}
      - {name: FQ_RAY_IP, value: guarded-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: guarded-head-svc}
      image: rayproject/ray:2.56.0
      imagePullPolicy: IfNotPresent
      name: wait-gcs-ready
      resources:
        limits: {cpu: 200m, memory: 256Mi}
        requests: {cpu: 200m, memory: 256Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory}
      name: shared-mem
- metadata:
    annotations: null
    generateName: train-fxgpb-cpu-worker-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: train-fxgpb,
      ray.io/group: cpu, ray.io/identifier: train-fxgpb-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker,
      ray.io/worker-group-replica-index: '0'}
  pods: 2
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start  --address=train-fxgpb-head-svc.default.svc.cluster.local:6380  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080  --num-gpus=1 ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - {name: FQ_RAY_IP, value: train-fxgpb-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: train-fxgpb-head-svc}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start  --address=train-fxgpb-head-svc.default.svc.cluster.local:6380  --block  --dashboard-agent-listen-port=52365  --metrics-export-port=8080  --num-gpus=1 '}
      - {name: RAY_PORT, value: '6380'}
      - {name: RAY_ADDRESS, value: 'train-fxgpb-head-svc.default.svc.cluster.local:6380'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.46.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        exec:
          command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz
              | grep success']
        failureThreshold: 120
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        exec:
          command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz
              | grep success']
        failureThreshold: 10
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      resources:
        limits: {nvidia.com/gpu: '1'}
        requests: {nvidia.com/gpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: exporter
      imagePullPolicy: Always
      name: metrics
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    initContainers:
    - args: ["\n\t\t\t\t\tSECONDS=0\n\t\t\t\t\twhile true; do\n\t\t\t\t\t\tif (( SECONDS <= 120 )); then\n\
          \t\t\t\t\t\t\tif ray health-check --address train-fxgpb-head-svc.default.svc.cluster.local:6380\
          \ > /dev/null 2>&1; then\n\t\t\t\t\t\t\t\techo \"GCS is ready.\"\n\t\t\t\t\t\t\t\tbreak\n\t\t\
          \t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Waiting for GCS to be ready.\"\n\
          \t\t\t\t\t\telse\n\t\t\t\t\t\t\tif ray health-check --address train-fxgpb-head-svc.default.svc.cluster.local:6380;\
          \ then\n\t\t\t\t\t\t\t\techo \"GCS is ready. Any error messages above can be safely ignored.\"\
          \n\t\t\t\t\t\t\t\tbreak\n\t\t\t\t\t\t\tfi\n\t\t\t\t\t\t\techo \"$SECONDS seconds elapsed: Still\
          \ waiting for GCS to be ready. For troubleshooting, refer to the FAQ at https://docs.ray.io/en/master/cluster/kubernetes/troubleshooting.html.\"\
          \n\t\t\t\t\t\tfi\n\t\t\t\t\t\tsleep 5\n\t\t\t\t\tdone\n\t\t\t\t"]
      command: [/bin/bash, -c, --]
      env:
      - {name: FQ_RAY_IP, value: train-fxgpb-head-svc.default.svc.cluster.local}
      - {name: RAY_IP, value: train-fxgpb-head-svc}
      image: rayproject/ray:2.46.0
      imagePullPolicy: IfNotPresent
      name: wait-gcs-ready
      resources:
        limits: {cpu: 200m, memory: 256Mi}
        requests: {cpu: 200m, memory: 256Mi}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory}
      name: shared-mem
- metadata:
    annotations: {ray.io/ft-enabled: 'false', ray.io/kuberay-version: v1.7.0, ray.io/upgrade-strategy-recreate-hash: ESB23J13UEATA7UOPB30RQ5KLBPQBBRF}
    generateName: train-fxgpb-head-
    labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/name: kuberay, ray.io/cluster: train-fxgpb,
      ray.io/group: headgroup, ray.io/identifier: train-fxgpb-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head}
  pods: 1
  spec:
    containers:
    - args: ['ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --metrics-export-port=8080  --num-cpus=1  --port=6380 ']
      command: [/bin/bash, -c, --]
      env:
      - {name: SITE, value: operator}
      - {name: RAY_AUTH_MODE, value: disabled}
      - name: RAY_CLUSTER_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/cluster'']'}
      - name: RAY_CLUSTER_NAMESPACE
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
      - name: RAY_CLOUD_INSTANCE_ID
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: metadata.name}
      - name: RAY_NODE_TYPE_NAME
        valueFrom:
          fieldRef: {apiVersion: v1, fieldPath: 'metadata.labels[''ray.io/group'']'}
      - {name: KUBERAY_GEN_RAY_START_CMD, value: 'ray start --head  --block  --dashboard-agent-listen-port=52365  --dashboard-host=0.0.0.0  --metrics-export-port=8080  --num-cpus=1  --port=6380 '}
      - {name: RAY_PORT, value: '6380'}
      - {name: RAY_ADDRESS, value: '127.0.0.1:6380'}
      - {name: RAY_USAGE_STATS_KUBERAY_IN_USE, value: '1'}
      - {name: RAY_USAGE_STATS_EXTRA_TAGS, value: kuberay_version=v1.7.0;kuberay_crd=RayJob}
      - {name: RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE, value: '1'}
      image: rayproject/ray:2.46.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        exec:
          command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz
              | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8265/api/gcs_healthz | grep
              success']
        failureThreshold: 120
        initialDelaySeconds: 30
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      name: ray
      ports:
      - {containerPort: 8080, name: metrics, protocol: TCP}
      readinessProbe:
        exec:
          command: [bash, -c, 'wget --tries 1 -T 2 -q -O- http://localhost:52365/api/local_raylet_healthz
              | grep success && wget --tries 1 -T 10 -q -O- http://localhost:8265/api/gcs_healthz | grep
              success']
        failureThreshold: 10
        initialDelaySeconds: 10
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 5
      resources:
        limits: {cpu: '1'}
        requests: {cpu: '1'}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - {mountPath: /dev/shm, name: shared-mem}
    - image: fluent-bit
      imagePullPolicy: Always
      name: logs
      resources:
        requests: {cpu: 100m}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    volumes:
    - emptyDir: {medium: Memory}
      name: shared-mem
services: [chat-c5xvg-head-svc, devices-head-svc, devices-headless, guarded-head-svc, train-fxgpb-head-svc]
