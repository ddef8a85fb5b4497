# Run by `make check-alerts`. Instance a has the trouble; b, where it appears, must stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 15s

tests:
  - name: an instance stops answering
    interval: 15s
    input_series:
      - series: 'up{job="seckill", instance="a"}'
        values: 1 0 1 1 0+0x20
      - series: 'up{job="seckill", instance="b"}'
        values: 1+0x24
    alert_rule_test:
      - { alertname: SeckillInstanceDown, eval_time: 1m45s, exp_alerts: [] }
      - alertname: SeckillInstanceDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a does not answer scrapes." }

  - name: the last instance stops answering
    interval: 15s
    input_series:
      - series: 'up{job="seckill", instance="a"}'
        values: 0+0x24
      - series: 'up{job="seckill", instance="b"}'
        values: 1+0x8 0+0x15
    alert_rule_test:
      - { alertname: SeckillDown, eval_time: 2m, exp_alerts: [] }
      - alertname: SeckillDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "No instance answers scrapes." }

  - name: polls of the database stop succeeding
    interval: 15s
    input_series:
      - series: 'seckill_worker_rounds_total{job="seckill", instance="a", worker="polling sales", result="ok"}'
        values: 0+30x8 240+0x15
      - series: 'seckill_worker_rounds_total{job="seckill", instance="b", worker="polling sales", result="ok"}'
        values: 0+30x24
    alert_rule_test:
      - { alertname: SeckillDatabaseUnreachable, eval_time: 2m30s, exp_alerts: [] }
      - alertname: SeckillDatabaseUnreachable
        eval_time: 3m30s
        exp_alerts:
          - exp_labels: { severity: critical, job: seckill, instance: a }
            exp_annotations: { summary: "a cannot read the database, so it makes no orders." }

  - name: one queue, seen by two instances, stands still
    interval: 15s
    input_series:
      - series: 'seckill_queue_age_seconds{job="seckill", instance="a"}'
        values: 0 12 0 0 15+15x3 0
      - series: 'seckill_queue_age_seconds{job="seckill", instance="b"}'
        values: 0 11 0 0 14+15x3 0
    alert_rule_test:
      - { alertname: SeckillQueueStuck, eval_time: 45s, exp_alerts: [] }
      - alertname: SeckillQueueStuck
        eval_time: 1m30s
        exp_alerts:
          - exp_labels: { severity: critical, job: seckill }
            exp_annotations: { summary: "A purchase has been queued for 45s." }
      - { alertname: SeckillQueueStuck, eval_time: 2m, exp_alerts: [] }

  - name: Redis blinks, and then stays away
    interval: 15s
    input_series:
      - series: 'seckill_redis_up{job="seckill", instance="a"}'
        values: 1 0 0 1 0+0x8
    alert_rule_test:
      - { alertname: SeckillRedisDown, eval_time: 1m30s, exp_alerts: [] }
      - alertname: SeckillRedisDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a is selling without Redis." }

  - name: one purchase is interrupted among many that lose
    interval: 15s
    input_series:
      - series: 'seckill_refusals_total{job="seckill", instance="a", code="INTERRUPTED"}'
        values: 0+0x4 1+0x40
      - series: 'seckill_refusals_total{job="seckill", instance="a", code="SOLD_OUT"}'
        values: 0+100x45
    alert_rule_test:
      - { alertname: SeckillPurchasesInterrupted, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillPurchasesInterrupted
        eval_time: 1m30s
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill }
            exp_annotations: { summary: "Queued purchases were lost, or could not be stored." }
      - { alertname: SeckillPurchasesInterrupted, eval_time: 7m, exp_alerts: [] }

  - name: one call fails among many that are malformed
    interval: 15s
    input_series:
      - series: 'seckill_errors_total{job="seckill", instance="a", code="INTERNAL"}'
        values: 0+0x4 1+0x40
      - series: 'seckill_errors_total{job="seckill", instance="a", code="BAD_USER_INPUT"}'
        values: 0+100x45
    alert_rule_test:
      - { alertname: SeckillInternalErrors, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillInternalErrors
        eval_time: 1m30s
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a has answered INTERNAL." }
      - { alertname: SeckillInternalErrors, eval_time: 7m, exp_alerts: [] }

  - name: shedding outlasts the opening rush
    interval: 15s
    input_series:
      - series: 'seckill_errors_total{job="seckill", instance="a", code="BUSY"}'
        values: 0+300x20
      - series: 'seckill_errors_total{job="seckill", instance="b", code="BUSY"}'
        values: 0 9000+0x19
    alert_rule_test:
      - { alertname: SeckillShedding, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillShedding
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a keeps answering BUSY." }

  - name: a worker fails every round
    interval: 15s
    input_series:
      - series: 'seckill_worker_rounds_total{job="seckill", instance="a", worker="expiring orders", result="failed"}'
        values: 0+30x20
      - series: 'seckill_worker_rounds_total{job="seckill", instance="a", worker="expiring orders", result="ok"}'
        values: 50+0x20
      - series: 'seckill_worker_rounds_total{job="seckill", instance="b", worker="expiring orders", result="failed"}'
        values: 0+1x20
      - series: 'seckill_worker_rounds_total{job="seckill", instance="b", worker="expiring orders", result="ok"}'
        values: 0+29x20
    alert_rule_test:
      - { alertname: SeckillWorkerFailing, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillWorkerFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a, worker: expiring orders }
            exp_annotations: { summary: "a keeps failing at expiring orders." }

  - name: callers keep waiting for the pool
    interval: 15s
    input_series:
      - series: 'seckill_database_wait_seconds_total{job="seckill", instance="a"}'
        values: 0+60x20
      - series: 'seckill_database_wait_seconds_total{job="seckill", instance="b"}'
        values: 0+5x20
    alert_rule_test:
      - { alertname: SeckillDatabasePoolFull, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillDatabasePoolFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "Calls on a wait for database connections." }

  - name: streams near their limit, where there is one
    interval: 15s
    input_series:
      - series: 'seckill_streams{job="seckill", instance="a"}'
        values: 80+0x8 95+0x8
      - series: 'seckill_streams_limit{job="seckill", instance="a"}'
        values: 100+0x17
      - series: 'seckill_streams{job="seckill", instance="b"}'
        values: 95+0x17
      - series: 'seckill_streams_limit{job="seckill", instance="b"}'
        values: 0+0x17
    alert_rule_test:
      - { alertname: SeckillStreamsNearLimit, eval_time: 2m, exp_alerts: [] }
      - alertname: SeckillStreamsNearLimit
        eval_time: 3m30s
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a is close to --max-streams." }

  - name: a refund is given up on
    interval: 15s
    input_series:
      - series: 'seckill_refunds_failed_total{job="seckill", instance="a"}'
        values: 0+0x8 1+0x8
    alert_rule_test:
      - { alertname: SeckillRefundFailed, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillRefundFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "A refund has been given up on, and a buyer is owed money." }

  - name: a payment is disputed
    interval: 15s
    input_series:
      - series: 'seckill_disputes_total{job="seckill", instance="a"}'
        values: 0+0x8 1+0x8
    alert_rule_test:
      - { alertname: SeckillDispute, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillDispute
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "A buyer's bank disputes a payment, and waits for the shop's answer." }

  - name: an instance's clock is wrong, and then the database's
    interval: 15s
    input_series:
      - series: 'seckill_instance_clock_wrong{job="seckill", instance="a"}'
        values: 0+0x3 1+0x7 0+0x7
      - series: 'seckill_database_clock_wrong{job="seckill", instance="a"}'
        values: 0+0x11 1+0x7
      - series: 'seckill_database_clock_wrong{job="seckill", instance="b"}'
        values: 0+0x11 1+0x7
    alert_rule_test:
      - { alertname: SeckillInstanceClockWrong, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillInstanceClockWrong
        eval_time: 2m30s
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a is not ready, because its clock is wrong." }
      - { alertname: SeckillDatabaseClockWrong, eval_time: 2m30s, exp_alerts: [] }
      - alertname: SeckillDatabaseClockWrong
        eval_time: 4m30s
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "The database's clock seems to be wrong, and sales open and end by it." }

  - name: a draw waits for its round, and then gets it
    interval: 15s
    input_series:
      - series: 'seckill_draws_overdue{job="seckill", instance="a"}'
        values: 0+0x5 1+0x5 0+0x7
    alert_rule_test:
      - { alertname: SeckillDrawOverdue, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillDrawOverdue
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A draw waits for a round that no relay gives, and its sale makes no orders." }
      - { alertname: SeckillDrawOverdue, eval_time: 4m, exp_alerts: [] }

  - name: purchases are slow, while queries are quick and a slow provider does not count
    interval: 15s
    input_series:
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="purchase", le="2"}'
        values: 0+90x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="purchase", le="5"}'
        values: 0+100x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="purchase", le="+Inf"}'
        values: 0+100x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="query", le="2"}'
        values: 0+99x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="query", le="5"}'
        values: 0+100x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="query", le="+Inf"}'
        values: 0+100x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="startPayment", le="2"}'
        values: 0+0x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="startPayment", le="5"}'
        values: 0+100x20
      - series: 'seckill_call_duration_seconds_bucket{job="seckill", instance="a", call="startPayment", le="+Inf"}'
        values: 0+100x20
    alert_rule_test:
      - { alertname: SeckillCallsSlow, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillCallsSlow
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warning, call: purchase }
            exp_annotations: { summary: "One purchase in twenty takes more than two seconds." }

  - name: a webhook falls behind
    interval: 15s
    input_series:
      - series: 'seckill_webhook_lag_seconds{job="seckill", instance="a"}'
        values: 0+15x30
      - series: 'seckill_webhook_lag_seconds{job="seckill", instance="b"}'
        values: 0+15x30
    alert_rule_test:
      - { alertname: SeckillWebhookBehind, eval_time: 5m, exp_alerts: [] }
      - alertname: SeckillWebhookBehind
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "A webhook is more than five minutes behind its feed." }

  - name: the log is read too slowly
    interval: 15s
    input_series:
      - series: 'seckill_log_lines_dropped_total{job="seckill", instance="a"}'
        values: 0+0x8 500+0x8
      - series: 'seckill_log_lines_dropped_total{job="seckill", instance="b"}'
        values: 0+0x17
    alert_rule_test:
      - { alertname: SeckillLogDropping, eval_time: 1m, exp_alerts: [] }
      - alertname: SeckillLogDropping
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: seckill, instance: a }
            exp_annotations: { summary: "a drops lines of its log." }
