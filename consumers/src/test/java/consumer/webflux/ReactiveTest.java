package consumer.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import consumer.ConsumerApplication;
import consumer.RunningConsumer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class ReactiveTest extends RunningConsumer {

    @Test
    void monoReachesItsFallbackUntilTheHolderCancels() {
        Stock stock = application.getBean(Stock.class);
        Disposable holder = stock.level(Mono.never()).subscribe();

        assertThat(stock.level(Mono.just("plenty")).block()).isEqualTo("unknown: TIMEOUT");
        holder.dispose();
        assertThat(stock.level(Mono.just("plenty")).block()).isEqualTo("plenty");
    }

    @Test
    void clusterScopeStartsAndFallsBackWhileRedisIsSilent() throws IOException {
        try (var silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
                var clustered = SpringApplication.run(
                        ConsumerApplication.class,
                        "--concurrency-limiter.instances.order-service.scope=cluster",
                        "--concurrency-limiter.redis.url=redis://127.0.0.1:" + silent.getLocalPort())) {
            assertThat(clustered.getBean(Stock.class).level(Mono.just("plenty")).block())
                    .isEqualTo("unknown: UNAVAILABLE");
        }
    }
}
