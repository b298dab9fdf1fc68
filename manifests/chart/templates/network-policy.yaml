{{- if (.Values.networkPolicy).enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: raygate
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "raygate.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # No selector can name the API server, so an empty list means every address.
  ingress:
  - ports: [{port: {{ include "raygate.port" . }}, protocol: TCP}]
    from: {{ .Values.networkPolicy.from | default list | toJson }}
  egress:
  - to: {{ .Values.networkPolicy.to | default list | toJson }}
{{- end }}
