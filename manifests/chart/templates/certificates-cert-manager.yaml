{{- if eq .Values.certificate.source "cert-manager" -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: raygate
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  secretName: {{ include "raygate.secret" . }}
  dnsNames: [raygate.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef:
    {{- toYaml (.Values.certificate.issuerRef | default (dict "kind" "Issuer" "name" "raygate-ca")) | nindent 4 }}
{{- if not .Values.certificate.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: raygate-ca
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  ca: {secretName: raygate-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: raygate-ca
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  isCA: true
  commonName: raygate CA
  secretName: raygate-ca
  duration: 87600h
  # The key stays across renewals, so the old and the new CA verify the same certificates.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: raygate-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: raygate-self-signed
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- else if .Values.certificate.issuerRef }}
{{- fail "certificate.issuerRef needs certificate.source: cert-manager" }}
{{- end }}
