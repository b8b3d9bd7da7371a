package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.web.reactive.ReactiveEdgeConfiguration;
import io.github.concurrencylimiter.spring.web.servlet.ServletEdgeConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Routes and refusals. It comes before WebFlux's error handler, named here for Boot 3 and Boot 4, because handlers of
 * equal order are asked in the order of their registration: the application's, ours, Boot's.
 */
@AutoConfiguration(
        after = ConcurrencyLimiterAutoConfiguration.class,
        beforeName = {
            "org.springframework.boot.autoconfigure.web.reactive.error.ErrorWebFluxAutoConfiguration",
            "org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration"
        })
@Import({ServletEdgeConfiguration.class, ReactiveEdgeConfiguration.class})
public final class LimiterWebAutoConfiguration {}
