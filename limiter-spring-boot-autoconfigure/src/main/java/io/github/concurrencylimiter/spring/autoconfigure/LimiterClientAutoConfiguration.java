package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.client.setup.ClientConfiguration;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Import;

/** Limits on calls to other services. It needs no client library, so that settings which nothing can apply stop the start. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnBean(LimiterCatalog.class)
@Import(ClientConfiguration.class)
public final class LimiterClientAutoConfiguration {}
