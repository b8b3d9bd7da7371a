package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static io.github.concurrencylimiter.sample.SampleClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;

/** One real server for all the tests that extend this. Each leaves it idle, with the settings that it started with. */
@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        useMainMethod = SpringBootTest.UseMainMethod.ALWAYS,
        properties = "management.defaults.metrics.export.enabled=true")
abstract class RunningSample {

    private final List<Permit> held = new ArrayList<>();

    @Autowired
    LimiterRegistry limiters;

    SampleClient client;

    @BeforeEach
    void connect(@LocalServerPort int port) {
        client = new SampleClient(port);
    }

    /** Stands for calls that run until the test ends. */
    void hold(Limiter limiter, int permits) {
        for (int i = 0; i < permits; i++) {
            held.add(limiter.tryAcquire().orElseThrow());
        }
    }

    @AfterEach
    void leavesNothingRunningOrWaiting() {
        held.forEach(Permit::close);
        client.delete("/burst");
        client.post(
                "/actuator/concurrencylimiters/quotes",
                "{\"maxConcurrent\": 8, \"queueSize\": 8, \"queueTimeout\": \"10s\"}");
        await().untilAsserted(() -> {
            assertThat(client.get("/burst").body()).doesNotContain("PENDING");
            assertThat(json(client.get("/actuator/concurrencylimiters")).get("limiters"))
                    .isNotEmpty()
                    .allSatisfy(limiter -> {
                        assertThat(limiter.get("running").asInt()).isZero();
                        assertThat(limiter.get("waiting").asInt()).isZero();
                    });
        });
    }
}
