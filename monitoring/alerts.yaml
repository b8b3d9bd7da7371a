# Prometheus alert rules for the concurrency limiter. docs/operations.md says what to do when one fires.
#
# Two applications may each have a limiter of one name, so the sums keep the labels that tell applications apart:
# namespace, job and application. A label that your series lack is ignored. Add any others that you use.
groups:
  - name: concurrency-limiter
    rules:
      # A key that is over its own share is not the limiter's trouble, so key_full has a rule of its own.
      - alert: LimiterRejectsOverOnePercent
        expr: >
          sum by (namespace, job, application, name) (rate(concurrency_limiter_rejected_total{reason!="key_full"}[5m]))
          > 0.01 * sum by (namespace, job, application, name) (rate(concurrency_limiter_admitted_total[5m]))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Limiter {{ $labels.name }} rejects more than one call for every 100 that it admits.

      # A saturated model, host or endpoint may be a tiny part of all calls, so this goes by time and not by a ratio.
      # Where keys are tenants who are meant to reach their share, leave that limiter out: name!="reports".
      - alert: LimiterKeyStaysFull
        expr: >
          sum by (namespace, job, application, name) (increase(concurrency_limiter_rejected_total{reason="key_full"}[5m]))
          >= 5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A key of limiter {{ $labels.name }} keeps using up its share. The endpoint's topKeys shows which.

      - alert: LimiterQueuesMostCalls
        expr: >
          sum by (namespace, job, application, name) (rate(concurrency_limiter_wait_seconds_count[5m]))
          > 0.5 * sum by (namespace, job, application, name) (rate(concurrency_limiter_admitted_total[5m]))
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Most calls of limiter {{ $labels.name }} have to wait.

      # Each JVM has its own permits. Only a limiter with scope: cluster has the gauge redis_reachable.
      # A reserve or a weight can leave permits free that no call may take, so calls that wait or are rejected count too.
      - alert: LimiterIsStuck
        expr: >
          concurrency_limiter_running > 0
          and concurrency_limiter_limit > 0
          and rate(concurrency_limiter_admitted_total[5m]) == 0
          and (
            concurrency_limiter_running >= concurrency_limiter_limit
            or concurrency_limiter_waiting > 0
            or sum without (reason) (rate(concurrency_limiter_rejected_total{reason=~"full|timeout|evicted"}[5m])) > 0
          )
          unless concurrency_limiter_redis_reachable
        for: 5m
        labels:
          severity: critical
          scope: local
        annotations:
          summary: Limiter {{ $labels.name }} admits no calls, because earlier ones still hold its permits.

      # The JVMs share the permits. The cluster's count also covers those that other applications hold, but a JVM
      # learns it only by asking for a permit, so it is believed only where calls wait or are rejected.
      - alert: LimiterIsStuck
        expr: >
          (
            sum by (namespace, job, application, name) (concurrency_limiter_running and concurrency_limiter_redis_reachable)
            >= max by (namespace, job, application, name) (concurrency_limiter_limit > 0)
            or
            max by (namespace, job, application, name) (
              concurrency_limiter_cluster_running >= (concurrency_limiter_limit > 0)
              and (
                concurrency_limiter_waiting > 0
                or sum without (reason) (rate(concurrency_limiter_rejected_total{reason!="unavailable"}[5m])) > 0
              )
            )
          )
          and sum by (namespace, job, application, name) (rate(concurrency_limiter_admitted_total[5m])) == 0
        for: 5m
        labels:
          severity: critical
          scope: cluster
        annotations:
          summary: Limiter {{ $labels.name }} admits no calls, because earlier ones still hold its permits.

      - alert: LimiterCannotReachRedis
        expr: concurrency_limiter_redis_reachable == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Limiter {{ $labels.name }} cannot use Redis.

      - alert: LimiterLostLeases
        expr: increase(concurrency_limiter_redis_leases_lost_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Redis forgot running calls of limiter {{ $labels.name }}, so its limit may have been exceeded.
