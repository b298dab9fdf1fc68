{{- with .Values.policyReaders -}}
# The commands that read a cluster find the policy with their user's own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: raygate-policy-reader
  {{- include "raygate.namespaced" $ | nindent 2 }}
rules:
- {apiGroups: [apps], resources: [deployments], resourceNames: [raygate], verbs: [get]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [raygate-policy], verbs: [get]}
---
{{ include "raygate.binding" (list $ "Role" "raygate-policy-reader" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: raygate-policy-reader
  labels:
    {{- include "raygate.labels" $ | nindent 4 }}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [raygate]
  verbs: [get]
---
{{ include "raygate.binding" (list $ "ClusterRole" "raygate-policy-reader" .) }}
{{- end }}
