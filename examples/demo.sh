#!/bin/sh
# What `make demo` runs inside `raygate sandbox`.
set -eu
cd "$(dirname "$0")/.."

say() { printf '\n\n# %s\n' "$1"; }
run() { printf '\n$ %s\n' "$*"; "$@" 2>&1; }

say "A broken cluster is refused, with every fault at once."
if run kubectl create -f examples/broken.yaml; then
    echo "It should not have been admitted." >&2
    exit 1
fi

say "A good one is admitted, and gets its defaults and a record of its scheduling."
run kubectl create -f examples/training.yaml
kubectl get raycluster training -o go-template='
autoscalerOptions:
{{range $key, $value := .spec.autoscalerOptions}}  {{$key}}: {{$value}}
{{end}}annotations:
{{range $key, $value := .metadata.annotations}}  {{$key}}: {{$value}}
{{end}}'

say "The loop makes its pods. The sandbox has no nodes, so they stay Pending."
kubectl wait raycluster/training --for=jsonpath='{.status.head.podName}' --timeout=60s >/dev/null
run kubectl get pods --label-columns ray.io/group

for role in head worker; do
    say "A $role pod, with its containers and its place in the gang."
    kubectl get pods --selector "ray.io/node-type=$role" -o go-template='{{with index .items 0}}
name: {{.metadata.name}}
containers:{{range .spec.containers}} {{.name}}{{end}}
serviceAccountName: {{.spec.serviceAccountName}}
schedulerName: {{.spec.schedulerName}}
annotations:
{{range $key, $value := .metadata.annotations}}{{if eq (printf "%.4s" $key) "gang"}}  {{$key}}: {{$value}}
{{end}}{{end}}{{end}}'
done

say "To try more: .venv/bin/raygate sandbox"
