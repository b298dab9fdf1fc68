{{- define "raygate.configuration" -}}
metadata:
  name: raygate
  labels:
    {{- include "raygate.labels" . | nindent 4 }}
  {{- if eq .Values.certificate.source "cert-manager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/raygate
  {{- end }}
{{- end }}

{{- /* Takes (list $ ROUTE). caBundle is left out, so that no upgrade or sync reverts it. */}}
{{- define "raygate.webhook" -}}
{{- $root := index . 0 }}{{ $route := index . 1 -}}
name: {{ $route }}.raygate.io
clientConfig:
  service: {name: raygate, namespace: {{ $root.Release.Namespace | quote }}, path: /{{ $route }}}
admissionReviewVersions: [v1]
sideEffects: None
failurePolicy: {{ $root.Values.failurePolicy }}
timeoutSeconds: 10
namespaceSelector:
  matchExpressions:
  - key: kubernetes.io/metadata.name
    operator: NotIn
    values: {{ concat (list "kube-system" $root.Release.Namespace) $root.Values.excludedNamespaces | uniq | toJson }}
{{- end }}

{{- define "raygate.rayResources" -}}
rules:
- apiGroups: [ray.io]
  apiVersions: [v1]
  operations: [CREATE, UPDATE]
  resources: [rayclusters, rayjobs, rayservices, raycronjobs]
# Finalizers can be removed, and so a deletion can finish, while raygate is down.
matchConditions:
- name: not-being-deleted
  expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
{{- end -}}

apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "raygate.configuration" . }}
webhooks:
- {{ include "raygate.webhook" (list . "mutate") | indent 2 | trim }}
  reinvocationPolicy: IfNeeded
  {{- include "raygate.rayResources" . | nindent 2 }}
- {{ include "raygate.webhook" (list . "mutate-pod") | indent 2 | trim }}
  reinvocationPolicy: IfNeeded
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  objectSelector:
    matchExpressions:
    - {key: ray.io/cluster, operator: Exists}
    - {key: ray.io/node-type, operator: In, values: [head, worker]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "raygate.configuration" . }}
webhooks:
- {{ include "raygate.webhook" (list . "validate") | indent 2 | trim }}
  {{- include "raygate.rayResources" . | nindent 2 }}
