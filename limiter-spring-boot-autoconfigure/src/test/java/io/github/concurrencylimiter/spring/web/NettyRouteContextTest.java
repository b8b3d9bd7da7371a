package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

class NettyRouteContextTest extends RouteContextContract {

    @Override
    Server start(String... settings) {
        return Server.netty(Extras.class, settings);
    }

    @Test
    void callOnAnotherThreadHasTheContextAndBorrows() throws IOException {
        assertThat(server.get("/one/later", "X-Plan: gold").body()).isEqualTo("HIGH gold 30");
    }

    @RestController
    @Import(Controller.class)
    static class Extras {

        @Autowired
        private One one;

        @Bean
        WebFilter plans() {
            return (exchange, chain) -> {
                CallContext plan =
                        contextOfPlan(exchange.getRequest().getHeaders().getFirst("X-Plan"));
                return chain.filter(exchange).contextWrite(context -> context.put(CallContext.class, plan));
            };
        }

        @GetMapping("/one/later")
        Mono<String> later() {
            return Mono.delay(Duration.ofMillis(1)).flatMap(tick -> one.mono());
        }
    }
}
