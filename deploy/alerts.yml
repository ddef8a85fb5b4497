# Alert rules for Prometheus. They expect a scrape job named seckill, with an
# interval of 15 s or less. docs/monitoring.md says what to do about each.
groups:
  - name: seckill
    rules:
      - alert: SeckillInstanceDown
        expr: up{job="seckill"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: SeckillDown
        expr: absent(up{job="seckill"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No instance answers scrapes.

      - alert: SeckillDatabaseUnreachable
        expr: sum without (result, worker) (rate(seckill_worker_rounds_total{worker="polling sales", result="ok"}[1m])) == 0
        for: 15s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot read the database, so it makes no orders."

      - alert: SeckillQueueStuck
        expr: max by (job) (seckill_queue_age_seconds) > 10
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: A purchase has been queued for {{ $value | humanizeDuration }}.

      - alert: SeckillRedisDown
        expr: seckill_redis_up == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is selling without Redis."

      - alert: SeckillPurchasesInterrupted
        expr: sum by (job) (increase(seckill_refusals_total{code="INTERRUPTED"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Queued purchases were lost, or could not be stored.

      - alert: SeckillInternalErrors
        expr: sum without (code) (increase(seckill_errors_total{code="INTERNAL"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has answered INTERNAL."

      - alert: SeckillShedding
        expr: sum without (code) (rate(seckill_errors_total{code="BUSY"}[1m])) > 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps answering BUSY."

      - alert: SeckillWorkerFailing
        expr: |
          sum without (result) (rate(seckill_worker_rounds_total{result="failed"}[5m]))
            / sum without (result) (rate(seckill_worker_rounds_total[5m])) > 0.5
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps failing at {{ $labels.worker }}."

      - alert: SeckillDatabasePoolFull
        # Seconds waited each second are the callers that are waiting, on average.
        expr: rate(seckill_database_wait_seconds_total[1m]) > 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Calls on {{ $labels.instance }} wait for database connections.

      - alert: SeckillStreamsNearLimit
        expr: seckill_streams / (seckill_streams_limit > 0) > 0.9
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is close to --max-streams."

      - alert: SeckillRefundFailed
        expr: increase(seckill_refunds_failed_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: A refund has been given up on, and a buyer is owed money.

      - alert: SeckillDispute
        expr: increase(seckill_disputes_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: A buyer's bank disputes a payment, and waits for the shop's answer.

      - alert: SeckillInstanceClockWrong
        expr: seckill_instance_clock_wrong == 1
        for: 30s
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is not ready, because its clock is wrong."

      - alert: SeckillDatabaseClockWrong
        expr: max(seckill_database_clock_wrong) == 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: The database's clock seems to be wrong, and sales open and end by it.

      - alert: SeckillDrawOverdue
        expr: max(seckill_draws_overdue) > 0
        labels: { severity: critical }
        annotations:
          summary: A draw waits for a round that no relay gives, and its sale makes no orders.

      - alert: SeckillCallsSlow
        # A payment waits for its provider and a login for its hash, so neither says much about the instance.
        expr: >-
          histogram_quantile(0.95, sum by (call, le) (rate(seckill_call_duration_seconds_bucket{call!~"startPayment|login"}[1m]))) > 2
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: One {{ $labels.call }} in twenty takes more than two seconds.

      - alert: SeckillWebhookBehind
        expr: max(seckill_webhook_lag_seconds) > 300
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: A webhook is more than five minutes behind its feed.

      - alert: SeckillLogDropping
        expr: increase(seckill_log_lines_dropped_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} drops lines of its log."
