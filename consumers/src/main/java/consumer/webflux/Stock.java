package consumer.webflux;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.springframework.stereotype.Service;
import reactor.core.publisher.Mono;

@Service
public class Stock {

    @ConcurrencyLimited(name = "order-service", fallbackMethod = "unknown")
    public Mono<String> level(Mono<String> work) {
        return work;
    }

    private Mono<String> unknown(Rejection rejection) {
        return Mono.just("unknown: " + rejection.reason());
    }
}
