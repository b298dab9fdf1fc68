{{- if (.Values.dashboard).enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: raygate-dashboard
  {{- include "raygate.namespaced" . | nindent 2 }}
    {{- .Values.dashboard.labels | default (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  raygate.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
