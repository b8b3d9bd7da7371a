package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.diagnostics.StartupMistakes;
import java.util.List;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Warns of routes that are legal, but probably do not do what was meant. */
record RouteWarnings(Environment environment, StartupMistakes warnings) {

    private static final String TOMCAT_THREADS = "server.tomcat.threads.max";
    private static final int DEFAULT_TOMCAT_THREADS = 200;

    /** A route that repeats the prefix which the server strips would silently limit nothing. */
    void repeatedPrefix(List<Route> routes, String prefixSetting) {
        String prefix = StringUtils.trimTrailingCharacter(environment.getProperty(prefixSetting, ""), '/');
        for (Route route : routes) {
            if (!prefix.isEmpty() && (route.pattern().getPatternString() + "/").startsWith(prefix + "/")) {
                warnings.refuseIfStrict(
                        route + " starts with " + prefixSetting + ", but routes are relative to it. It limits " + prefix
                                + route.pattern().getPatternString() + ".",
                        "Remove " + prefix + " from the route's path.");
            }
        }
    }

    /** A servlet request waits on its thread, so long queues can leave none for Actuator. */
    void tooFewThreads(List<Route> routes) {
        if (environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
                && Runtime.version().feature() >= 21) {
            return;
        }
        int threads = environment.getProperty(TOMCAT_THREADS, Integer.class, DEFAULT_TOMCAT_THREADS);
        long requests = routes.stream()
                .map(Route::limiter)
                .distinct()
                .map(ConcurrencyLimiter::stats)
                .mapToLong(stats -> (long) stats.maxConcurrent() + stats.queueSize())
                .sum();
        if (requests >= threads) {
            warnings.refuseIfStrict(
                    "concurrency-limiter.web.routes let " + requests + " requests run or wait, and Tomcat has "
                            + threads
                            + " threads. When they are all taken, nothing else is answered, not even a health check.",
                    "Lower max-concurrent or queue-size, raise " + TOMCAT_THREADS + ", or use virtual threads.");
        }
    }
}
