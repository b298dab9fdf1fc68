apiVersion: v1
kind: ConfigMap
metadata:
  name: raygate-policy
  {{- include "raygate.namespaced" . | nindent 2 }}
  annotations:
    raygate.io/image: {{ include "raygate.image" . | quote }}
data:
  policy.yaml: |
    {{- toYaml (dict "apiVersion" "raygate.io/v1alpha1" "kind" "Policy" "spec" .Values.policy) | nindent 4 }}
