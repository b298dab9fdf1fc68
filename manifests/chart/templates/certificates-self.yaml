{{- if eq .Values.certificate.source "self" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: raygate-certificates
  {{- include "raygate.namespaced" . | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [{{ include "raygate.secret" . }}], verbs: [get, update]}
---
{{ include "raygate.binding" (list . "Role" "raygate-certificates") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: raygate-certificates
  labels:
    {{- include "raygate.labels" . | nindent 4 }}
rules:
# To publish caBundle. There is no `create`, so a deleted configuration stays deleted.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [raygate]
  verbs: [get, update]
---
{{ include "raygate.binding" (list . "ClusterRole" "raygate-certificates") }}
{{- end }}
