package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Advice on sizing: a servlet request waits on its thread, so long queues can leave none for Actuator. */
final class TomcatThreads {

    private static final Log LOG = LogFactory.getLog(TomcatThreads.class);
    private static final String SETTING = "server.tomcat.threads.max";
    private static final int DEFAULT_THREADS = 200;

    private TomcatThreads() {}

    static void warnIfTooFew(List<ConcurrencyLimiter> limiters, ApplicationContext context) {
        Environment environment = context.getEnvironment();
        boolean virtual = environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
                && Runtime.version().feature() >= 21;
        int threads = environment.getProperty(SETTING, Integer.class, DEFAULT_THREADS);
        long requests = limiters.stream()
                .map(ConcurrencyLimiter::stats)
                .mapToLong(stats -> (long) stats.maxConcurrent() + stats.queueSize())
                .sum();
        if (requests >= threads && !virtual && context.containsBean("tomcatServletWebServerFactory")) {
            LOG.warn("concurrency-limiter.web.routes let " + requests + " requests run or wait, and Tomcat has "
                    + threads + " threads. When they are all taken, nothing else is answered, not even a health check."
                    + " Lower max-concurrent or queue-size, raise " + SETTING + ", or use virtual threads.");
        }
    }
}
