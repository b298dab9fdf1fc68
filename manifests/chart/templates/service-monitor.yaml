{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: raygate
  {{- include "raygate.namespaced" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "raygate.selector" . | nindent 6 }}
  endpoints:
  - port: https
    scheme: https
    tlsConfig:
      serverName: raygate.{{ .Release.Namespace }}.svc
      ca:
        secret: {name: {{ include "raygate.secret" . }}, key: ca.crt}
{{- end }}
