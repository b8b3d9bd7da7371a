concurrency-limiter:
  instances:
    catalogue: { max-concurrent: 2, queue-size: 2 }
    database: { max-concurrent: "${shop.connections:2}" }
    partner: { max-concurrent: 1 }
    search: { max-concurrent: 2 }
    tenants: { max-concurrent: 4, max-concurrent-per-key: 1, key-share: "@plans.shareOf(#key)" }
  pointcuts:
    - { expression: "bean(plans)", limiter: catalogue }   # that bean is in no slice
  clients:
    - { url: "http://localhost/partner/**", limiter: partner }
  web:
    routes:
      - { path: /search, limiter: search }
      - { path: /tenants/**, limiter: tenants, key: "header:X-Tenant" }

spring.main.banner-mode: "off"
logging.level.root: warn
