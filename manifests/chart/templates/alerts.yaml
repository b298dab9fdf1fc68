{{- if .Values.alerts.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: raygate
  {{- include "raygate.namespaced" . | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
  - name: raygate
    rules:
    - alert: RaygateDown
      expr: absent(raygate_reviews_in_flight)
      for: 3m
      labels: {severity: critical}
      annotations: {summary: No raygate replica answers Prometheus.}
    # Only the API server sees the calls that never arrive.
    - alert: RaygateCallsFailing
      expr: >-
        sum(rate(apiserver_admission_webhook_rejection_count{name=~".+[.]raygate[.]io", error_type="calling_webhook_error"}[5m])) > 0
        or sum(rate(apiserver_admission_webhook_fail_open_count{name=~".+[.]raygate[.]io"}[5m])) > 0
      for: 6m
      labels: {severity: critical}
      annotations: {summary: The API server's calls to raygate fail.}
    - alert: RaygateReviewErrors
      expr: sum(increase(raygate_reviews_total{outcome="error"}[10m])) > 0
      labels: {severity: warning}
      annotations: {summary: raygate answered reviews with a server error; its log says why.}
    - alert: RaygateSlow
      expr: histogram_quantile(0.99, sum by (le) (rate(raygate_review_duration_seconds_bucket[5m]))) > 1
      for: 10m
      labels: {severity: warning}
      annotations: {summary: One review in a hundred takes over a second.}
    - alert: RaygateCertificateExpiring
      expr: min(raygate_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
      for: 15m
      labels: {severity: warning}
      annotations: {summary: The serving certificate expires within 14 days and was not renewed.}
    - alert: RaygateCertificateErrors
      expr: sum(rate(raygate_certificate_errors_total[5m])) > 0
      for: 30m
      labels: {severity: warning}
      annotations: {summary: "raygate cannot load, renew or publish its certificates."}
    - alert: RaygateCacheStale
      expr: max by (resource) (raygate_cache_stale) > 0
      for: 5m
      labels: {severity: warning}
      annotations: {summary: "raygate cannot watch this resource. Reviews ask the API server each time, or fail, and the loop waits; its log says why."}
    - alert: RaygatePolicyBroken
      expr: min(raygate_policy_last_reload_successful) == 0
      for: 2m
      labels: {severity: warning}
      annotations: {summary: "The policy is invalid. Running replicas keep the last good one, but new ones cannot start."}
    {{- if ne (include "raygate.reconcile" .) "off" }}
    - alert: RaygateNoLeader
      expr: max(raygate_reconcile_leader) == 0
      for: 5m
      labels: {severity: warning}
      annotations: {summary: "No replica holds the Lease, so nothing is reconciled."}
    - alert: RaygateReconcileFailing
      expr: max(raygate_reconcile_failing_clusters) > 0
      for: 15m
      labels: {severity: warning}
      annotations: {summary: Some RayClusters cannot be reconciled; their Events say why.}
    - alert: RaygatePodsStayGated
      expr: max(raygate_reconcile_overdue_gated_pods) > 0
      for: 5m
      labels: {severity: warning}
      annotations: {summary: Some pods still carry raygate's scheduling gate although their gang's floor is bound.}
    {{- end }}
{{- end }}
