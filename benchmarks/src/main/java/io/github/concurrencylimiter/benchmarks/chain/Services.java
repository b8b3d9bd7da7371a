package io.github.concurrencylimiter.benchmarks.chain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.concurrencylimiter.spring.web.ServletRefusalWriter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** The code of a {@link Chain}'s services, none of which mentions a priority. */
final class Services {

    private static final long ONE_WAY_NANOS = MILLISECONDS.toNanos(2);

    /** Tomcat closes the connection after a 503, and one machine cannot open new ones at this rate. */
    private static final int REFUSED = HttpStatus.TOO_MANY_REQUESTS.value();

    private Services() {}

    @EnableAutoConfiguration
    static class Application {

        @Bean
        ServletRefusalWriter refusals() {
            return (request, response, rejection) -> response.setStatus(REFUSED);
        }
    }

    /** Asks the next service, across some latency, and answers with its status. */
    @RestController
    static class Relay {

        private final RestClient next;

        Relay(RestClient.Builder builder, @Value("${chain.next}") String url) {
            next = builder.baseUrl(url)
                    .requestFactory(new SimpleClientHttpRequestFactory())
                    .build();
        }

        @GetMapping({"/checkout", "/browse", "/work"})
        ResponseEntity<Void> relay() {
            LockSupport.parkNanos(ONE_WAY_NANOS);
            ResponseEntity<Void> answer = next.get()
                    .uri("/work")
                    .retrieve()
                    .onStatus(status -> true, (request, response) -> {})
                    .toBodilessEntity();
            LockSupport.parkNanos(ONE_WAY_NANOS);
            return ResponseEntity.status(answer.getStatusCode()).build();
        }
    }

    /** The bottleneck. It has a fixed number of workers, whatever its guard lets in. */
    @RestController
    static class Stock {

        private final Semaphore workers;

        Stock(@Value("${chain.workers}") int workers) {
            this.workers = new Semaphore(workers, true);
        }

        @GetMapping("/work")
        ResponseEntity<Void> work() throws InterruptedException {
            workers.acquire();
            try {
                MILLISECONDS.sleep(Chain.WORK_MILLIS);
            } finally {
                workers.release();
            }
            return ResponseEntity.ok().build();
        }
    }

    /** A bulkhead with Resilience4j's default, which is not to wait. */
    static class BulkheadFilter implements Filter {

        private final Bulkhead bulkhead;

        BulkheadFilter(@Value("${chain.limit}") int limit) {
            bulkhead = Bulkhead.of(
                    "site", BulkheadConfig.custom().maxConcurrentCalls(limit).build());
        }

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            if (!bulkhead.tryAcquirePermission()) {
                ((HttpServletResponse) response).setStatus(REFUSED);
                return;
            }
            try {
                chain.doFilter(request, response);
            } finally {
                bulkhead.onComplete();
            }
        }
    }
}
