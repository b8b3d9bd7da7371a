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
import org.springframework.web.reactive.config.BlockingExecutionConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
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

    @Test
    void controllerOnTheBlockingExecutorHasTheContextAndBorrows() throws IOException {
        assertThat(server.get("/one/offloaded", "X-Plan: gold").body()).isEqualTo("offloaded HIGH gold 30");
    }

    @RestController
    @Import(Controller.class)
    static class Extras implements WebFluxConfigurer {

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

        @Override
        public void configureBlockingExecution(BlockingExecutionConfigurer configurer) {
            configurer
                    .setExecutor(task -> new Thread(task, "offloaded").start())
                    .setControllerMethodPredicate(
                            handler -> handler.getMethod().getName().equals("offloaded"));
        }

        @GetMapping("/one/offloaded")
        String offloaded() {
            return Thread.currentThread().getName() + " " + one.blocking();
        }

        @GetMapping("/one/later")
        Mono<String> later() {
            return Mono.delay(Duration.ofMillis(1)).flatMap(tick -> one.mono());
        }
    }
}
