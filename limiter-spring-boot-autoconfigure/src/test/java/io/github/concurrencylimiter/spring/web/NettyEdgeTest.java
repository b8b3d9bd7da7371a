package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Permit;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

class NettyEdgeTest extends EdgeContract {

    @Override
    Server start() {
        return Server.netty(Extras.class, SETTINGS);
    }

    @Test
    void serverIsNetty() throws IOException {
        assertThat(server.get("/thread").body()).startsWith("reactor-http");
    }

    @Test
    void clientsWhoLeaveFreeTheirPlacesInTheQueue() throws IOException {
        long admitted = server.limiter("queued").stats().admitted();
        try (Permit running = server.limiter("queued").acquire()) {
            List<Client> clients = openWave("/queued/ok");
            server.awaitCounts("queued", 1, clients.size());

            hangUp(clients);

            server.awaitCounts("queued", 1, 0);
        }
        assertThat(server.limiter("queued").stats().admitted()).isEqualTo(admitted + 1);
    }

    @Test
    void requestThatWaitedKeepsItsReactorContext() throws IOException {
        Permit running = server.limiter("queued").acquire();
        try (Client client = server.open("GET", "/queued/tenant")) {
            server.awaitCounts("queued", 1, 1);

            running.close();

            assertThat(client.answer().body()).isEqualTo("acme");
        }
    }

    @RestController
    static class Extras {

        @Bean
        WebFilter applicationsFilter() {
            return (exchange, chain) -> {
                exchange.getResponse().getHeaders().add("X-Filter", "first");
                exchange.getResponse().getHeaders().add("X-Filter", "second");
                if (exchange.getRequest().getPath().value().equals("/rejected/in-filter")) {
                    Shop.rejectedCall();
                }
                return chain.filter(exchange).contextWrite(context -> context.put("tenant", "acme"));
            };
        }

        /** The lowest precedence at which a handler can come before Boot's. */
        @Bean
        @Order(-1)
        WebExceptionHandler applicationsHandler() {
            return (exchange, failure) -> {
                if (!Shop.isFor("for-bean", failure)) {
                    return Mono.error(failure);
                }
                exchange.getResponse().setStatusCode(HttpStatus.ACCEPTED);
                return Mono.empty();
            };
        }

        @GetMapping("/thread")
        String thread() {
            return Thread.currentThread().getName();
        }

        @GetMapping("/queued/tenant")
        Mono<String> tenant() {
            return Mono.deferContextual(context -> Mono.just(context.<String>get("tenant")));
        }
    }
}
