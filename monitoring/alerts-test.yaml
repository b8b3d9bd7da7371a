# Run with: promtool test rules monitoring/alerts-test.yaml
# There is one sample a minute. "5x20" stays at 5 for 20 minutes, and "0+60x20" grows by 60 a minute.
rule_files: [alerts.yaml]

tests:
  - name: a busy application does not hide the trouble of another with a limiter of the same name
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 0+100x20 }
      - { series: 'concurrency_limiter_wait_seconds_count{job="shop", instance="a", name="orders"}', values: 0+80x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="orders", reason="full"}', values: 0+10x20 }
      - { series: 'concurrency_limiter_admitted_total{job="billing", instance="b", name="orders"}', values: 0+100000x20 }
      - { series: 'concurrency_limiter_wait_seconds_count{job="billing", instance="b", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_rejected_total{job="billing", instance="b", name="orders", reason="full"}', values: 0x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: LimiterRejectsOverOnePercent, exp_alerts: [] }
      - eval_time: 10m
        alertname: LimiterRejectsOverOnePercent
        exp_alerts:
          - exp_labels: { name: orders, job: shop, severity: warning }
            exp_annotations: { summary: "Limiter orders rejects more than one call for every 100 that it admits." }
      - { eval_time: 10m, alertname: LimiterQueuesMostCalls, exp_alerts: [] }
      - eval_time: 20m
        alertname: LimiterQueuesMostCalls
        exp_alerts:
          - exp_labels: { name: orders, job: shop, severity: warning }
            exp_annotations: { summary: "Most calls of limiter orders have to wait." }

  - name: applications that share a job are told apart by their tag
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_admitted_total{job="pods", instance="a", name="orders", application="shop"}', values: 0+100x20 }
      - { series: 'concurrency_limiter_rejected_total{job="pods", instance="a", name="orders", reason="timeout", application="shop"}', values: 0+10x20 }
      - { series: 'concurrency_limiter_admitted_total{job="pods", instance="b", name="orders", application="billing"}', values: 0+100000x20 }
    alert_rule_test:
      - eval_time: 10m
        alertname: LimiterRejectsOverOnePercent
        exp_alerts:
          - exp_labels: { name: orders, job: pods, application: shop, severity: warning }
            exp_annotations: { summary: "Limiter orders rejects more than one call for every 100 that it admits." }

  - name: the instances of one application count together, and a key over its share does not count
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 0+100x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="orders", reason="full"}', values: 0+10x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="b", name="orders"}', values: 0+1000x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="b", name="orders", reason="key_full"}', values: 0+500x20 }
    alert_rule_test:
      - { eval_time: 10m, alertname: LimiterRejectsOverOnePercent, exp_alerts: [] }

  - name: a key that stays full is noticed among many healthy calls, and a burst or a trickle is not
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="models"}', values: 0+100000x30 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="models", reason="key_full"}', values: 0+10x30 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="burst", reason="key_full"}', values: 0+5000x5 25000x25 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="trickle", reason="key_full"}', values: 0+0.5x30 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="whole", reason="full"}', values: 0+10x30 }
    alert_rule_test:
      - { eval_time: 14m, alertname: LimiterKeyStaysFull, exp_alerts: [] }
      - eval_time: 20m
        alertname: LimiterKeyStaysFull
        exp_alerts:
          - exp_labels: { name: models, job: shop, severity: warning }
            exp_annotations: { summary: "A key of limiter models keeps using up its share. The endpoint's topKeys shows which." }

  - name: a local limiter is stuck only on the JVM that is full and admits nothing
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="stuck", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="stuck", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="stuck", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="busy", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="busy", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="busy", name="orders"}', values: 0+60x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="paused", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="paused", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="paused", name="orders"}', values: 9x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: LimiterIsStuck, exp_alerts: [] }
      - eval_time: 15m
        alertname: LimiterIsStuck
        exp_alerts:
          - exp_labels: { name: orders, job: shop, instance: stuck, scope: local, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }

  - name: a limiter whose free permits are reserved, or too few for a weight, is stuck while it turns calls away
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="reserve", name="orders"}', values: 4x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="reserve", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="reserve", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="reserve", name="orders", reason="full"}', values: 0+6x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="weight", name="orders"}', values: 4x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="weight", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="weight", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_waiting{job="shop", instance="weight", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="quiet", name="orders"}', values: 4x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="quiet", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="quiet", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_waiting{job="shop", instance="quiet", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="quiet", name="orders", reason="full"}', values: 7x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="one-key", name="orders"}', values: 2x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="one-key", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="one-key", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="one-key", name="orders", reason="key_full"}', values: 0+6x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="paused", name="orders"}', values: 4x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="paused", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="paused", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="paused", name="orders", reason="full"}', values: 0+6x20 }
    alert_rule_test:
      - eval_time: 15m
        alertname: LimiterIsStuck
        exp_alerts:
          - exp_labels: { name: orders, job: shop, instance: reserve, scope: local, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }
          - exp_labels: { name: orders, job: shop, instance: weight, scope: local, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }

  - name: two JVMs that hold 3 and 2 of their own 5 are not stuck
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="a", name="orders"}', values: 3x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="b", name="orders"}', values: 2x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="b", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="b", name="orders"}', values: 9x20 }
    alert_rule_test:
      - { eval_time: 15m, alertname: LimiterIsStuck, exp_alerts: [] }

  - name: two JVMs that hold 3 and 2 of a cluster's 5 are stuck
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="a", name="orders"}', values: 3x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="a", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="b", name="orders"}', values: 2x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="b", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="b", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="b", name="orders"}', values: 1x20 }
    alert_rule_test:
      - eval_time: 15m
        alertname: LimiterIsStuck
        exp_alerts:
          - exp_labels: { name: orders, job: shop, scope: cluster, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }

  - name: one JVM that holds all of a cluster's permits gives one alert
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="a", name="orders"}', values: 1x20 }
    alert_rule_test:
      - eval_time: 15m
        alertname: LimiterIsStuck
        exp_alerts:
          - exp_labels: { name: orders, job: shop, scope: cluster, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }

  - name: a full cluster is not stuck while one of its JVMs admits calls
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="shop", instance="a", name="orders"}', values: 3x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_cluster_running{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_waiting{job="shop", instance="a", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="a", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_running{job="shop", instance="b", name="orders"}', values: 2x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="b", name="orders"}', values: 0+60x20 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="b", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="b", name="orders"}', values: 1x20 }
    alert_rule_test:
      - { eval_time: 15m, alertname: LimiterIsStuck, exp_alerts: [] }

  - name: permits that another application holds count where calls wait or are rejected, and an old count does not
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_running{job="rejects", instance="a", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_admitted_total{job="rejects", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_cluster_running{job="rejects", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_limit{job="rejects", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="rejects", instance="a", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_rejected_total{job="rejects", instance="a", name="orders", reason="full"}', values: 0+6x20 }
      - { series: 'concurrency_limiter_waiting{job="waits", instance="b", name="orders"}', values: 2x20 }
      - { series: 'concurrency_limiter_running{job="waits", instance="b", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_admitted_total{job="waits", instance="b", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_cluster_running{job="waits", instance="b", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_limit{job="waits", instance="b", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="waits", instance="b", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_waiting{job="idle", instance="c", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_running{job="idle", instance="c", name="orders"}', values: 0x20 }
      - { series: 'concurrency_limiter_admitted_total{job="idle", instance="c", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_cluster_running{job="idle", instance="c", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_limit{job="idle", instance="c", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_redis_reachable{job="idle", instance="c", name="orders"}', values: 1x20 }
      - { series: 'concurrency_limiter_rejected_total{job="idle", instance="c", name="orders", reason="full"}', values: 7x20 }
    alert_rule_test:
      - eval_time: 15m
        alertname: LimiterIsStuck
        exp_alerts:
          - exp_labels: { name: orders, job: rejects, scope: cluster, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }
          - exp_labels: { name: orders, job: waits, scope: cluster, severity: critical }
            exp_annotations: { summary: "Limiter orders admits no calls, because earlier ones still hold its permits." }

  - name: an outage of Redis is reported as that, and the leases that it cost afterwards
    interval: 1m
    input_series:
      - { series: 'concurrency_limiter_redis_reachable{job="shop", instance="a", name="orders"}', values: 1 0x11 1x8 }
      - { series: 'concurrency_limiter_redis_leases_lost_total{job="shop", instance="a", name="orders"}', values: 0x12 3x8 }
      - { series: 'concurrency_limiter_limit{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_cluster_running{job="shop", instance="a", name="orders"}', values: 5x20 }
      - { series: 'concurrency_limiter_admitted_total{job="shop", instance="a", name="orders"}', values: 9x20 }
      - { series: 'concurrency_limiter_rejected_total{job="shop", instance="a", name="orders", reason="unavailable"}', values: 0+6x20 }
    alert_rule_test:
      - { eval_time: 1m, alertname: LimiterCannotReachRedis, exp_alerts: [] }
      - eval_time: 12m
        alertname: LimiterCannotReachRedis
        exp_alerts:
          - exp_labels: { name: orders, job: shop, instance: a, severity: critical }
            exp_annotations: { summary: "Limiter orders cannot use Redis." }
      - { eval_time: 12m, alertname: LimiterIsStuck, exp_alerts: [] }
      - eval_time: 14m
        alertname: LimiterLostLeases
        exp_alerts:
          - exp_labels: { name: orders, job: shop, instance: a, severity: warning }
            exp_annotations: { summary: "Redis forgot running calls of limiter orders, so its limit may have been exceeded." }
      - { eval_time: 20m, alertname: LimiterLostLeases, exp_alerts: [] }
