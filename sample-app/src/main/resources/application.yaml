concurrency-limiter:
  instances:
    quotes:                         # QuoteService, with a fallback
      max-concurrent: 8
      queue-size: 8
      queue-timeout: 10s
    shop:                           # the shop's routes below
      max-concurrent: 100
    database:                       # ShopService, which follows the priority of the request's route
      max-concurrent: 10
      reserved-for-high: 2
      queue-size: 10
      queue-timeout: 10s
    exports:                        # ExportService, where tenants take turns
      max-concurrent: 4
      queue-size: 12
      queue-timeout: 10s
      queue-order: round-robin
    reports:                        # ReportService, with a share per tenant
      max-concurrent: 6
      max-concurrent-per-key: 2
    search:                         # the route below
      max-concurrent: 4
    carrier:                        # the pointcut below
      max-concurrent: 2
      warn-if-held-for: 5s          # also tracks the holders
  executors:
    mail:                           # @Async("mail") in MailService
      max-concurrent: 2
      queue-size: 3
      saturation-policy: abort
  pointcuts:
    - expression: execution(* io.github.concurrencylimiter.sample.shipping.CarrierClient.*(..))
      limiter: carrier
  web:
    routes:
      - path: /search/**
        limiter: search
      - path: /checkout/**
        limiter: shop
        priority: high
      - path: /products/**
        limiter: shop
        priority: low

management:
  endpoints:
    web:
      exposure:
        include: health, metrics, prometheus, concurrencylimiters
  endpoint:
    concurrencylimiters:
      # Lets anyone who can reach the port change a limit. Secure the endpoint before you serve more than loopback.
      access: unrestricted

server:
  address: 127.0.0.1

spring:
  application:
    name: sample-app
  jackson:
    default-property-inclusion: non_null
  mvc:
    problemdetails:
      enabled: true
