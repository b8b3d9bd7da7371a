# Boot 3 drops an entry of empty braces as it loads the file, and Boot 4 keeps it.
concurrency-limiter:
  instances:
    spare: {}
  pointcuts:
    - { expression: "execution(* consumer.Vendor.*(..))", limiter: spare }
