package io.github.concurrencylimiter.spring.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

@AutoConfiguration
public final class LimiterMetricsAutoConfiguration {}
