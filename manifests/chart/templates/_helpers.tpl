{{/* A cluster has one raygate, so names are fixed and do not follow the release's. */}}

{{- define "raygate.selector" -}}
app.kubernetes.io/name: raygate
{{- end }}

{{- define "raygate.labels" -}}
{{ include "raygate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "raygate.namespaced" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "raygate.labels" . | nindent 2 }}
{{- end }}

{{- define "raygate.reconcile" -}}
{{ .Values.reconcile | default "off" }}
{{- end }}

{{- define "raygate.batchScheduler" -}}
{{- with .Values.batchScheduler }}
{{- if and .enabled .name }}
{{- fail "set only one of batchScheduler.name and the deprecated batchScheduler.enabled, which means `name: volcano`" }}
{{- end }}
{{- ternary "volcano" .name .enabled }}
{{- end }}
{{- end }}

{{- define "raygate.secret" -}}
{{ ternary "raygate-tls" "raygate-cert-manager-tls" (eq .Values.certificate.source "self") }}
{{- end }}

{{/* Takes (list $ KIND NAME): binds that Role or ClusterRole to raygate's ServiceAccount. */}}
{{- define "raygate.binding" -}}
{{- $root := index . 0 }}{{ $kind := index . 1 }}{{ $name := index . 2 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ $root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "raygate.labels" $root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: raygate, namespace: {{ $root.Release.Namespace | quote }}}
{{- end }}
