apiVersion: v1
kind: Service
metadata:
  name: raygate
  {{- include "raygate.namespaced" . | nindent 2 }}
spec:
  selector:
    {{- include "raygate.selector" . | nindent 4 }}
  ports:
  - {name: https, port: 443, targetPort: https}
