package io.github.concurrencylimiter.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

class NettyLateAnswerTest extends LateAnswerContract {

    @Override
    Server start(String... settings) {
        return Server.netty(Functional.class, settings);
    }

    @Override
    String[] kinds() {
        return StringUtils.addStringToArray(REACTIVE_KINDS, "functional");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void clientWhoLeavesBeforeTheAnswerGivesThePermitBack(String kind) throws IOException {
        try (Client client = begin(kind)) {
            server.awaitCounts("late", 1, 0);
        }
        server.awaitCounts("late", 0, 0);
    }

    @Test
    void bodyThatIsNeverWrittenGivesThePermitBack() throws IOException {
        assertThat(server.get("/unmodified", "If-None-Match: \"1\"").status()).isEqualTo(304);
    }

    @Import({Answers.class, Handler.class})
    static class Functional {

        @Bean
        RouterFunction<ServerResponse> router(Handler handler) {
            return RouterFunctions.route().GET("/functional", handler::answer).build();
        }
    }

    static class Handler {

        @Autowired
        private Work work;

        @ConcurrencyLimited("late")
        public Mono<ServerResponse> answer(ServerRequest request) {
            return ServerResponse.ok().body(work.mono(), String.class);
        }
    }
}
