{{- if .Values.installCRD }}
{{- if ne (include "raygate.reconcile" .) "standalone" }}
{{- fail "installCRD is only for reconcile: standalone; beside KubeRay, use KubeRay's CRDs" }}
{{- end }}
{{- $crd := .Files.Get "files/raycluster-crd.json" | fromJson }}
{{- /* Deleting a CRD deletes every object of its kind, so uninstalling leaves it. */}}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- toYaml $crd }}
{{- end }}
