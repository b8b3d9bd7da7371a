package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class ExamplesTest extends RunningSample {

    @Test
    void tenantOverItsShareGets429WhileAnotherIsServed() {
        hold(limiters.get("reports").forKey("noisy"), 2);

        assertRefused(client.get("/reports?tenant=noisy"), 429);
        assertRefused(client.get("/reports?tenant=%20noisy"), 429);
        assertThat(json(client.get("/reports?tenant=quiet")).get("tenant").asString())
                .isEqualTo("quiet");
    }

    @Test
    void checkoutUsesThePermitsThatBrowsingCannot() {
        assertThat(client.get("/products").statusCode()).isEqualTo(200);
        hold(limiters.get("database"), 8);
        var browsing = client.getAsync("/products");
        SampleClient.await().until(() -> limiters.get("database").stats().waiting() == 1);

        assertThat(client.post("/checkout", "").body()).isEqualTo("paid");
        assertThat(browsing).isNotDone();
    }

    @Test
    void fullRouteGets503WhileHealthAnswers() {
        assertThat(client.get("/search?query=TEA").body()).isEqualTo("[\"black tea\",\"green tea\"]");
        hold(limiters.get("search"), 4);

        assertRefused(client.get("/search?query=tea"), 503);
        assertThat(client.get("/actuator/health").statusCode()).isEqualTo(200);
    }

    @Test
    void pointcutLimitsTheBeanWithNoAnnotation() {
        assertThat(client.get("/shipping-rate").statusCode()).isEqualTo(200);
        hold(limiters.get("carrier"), 2);

        assertRefused(client.get("/shipping-rate"), 503);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void mailIsAcceptedUntilTheExecutorIsFullAndThenSent(
            @Autowired @Qualifier("mail") ExecutorService executor, CapturedOutput log) {
        Semaphore release = new Semaphore(0);
        try {
            executor.execute(release::acquireUninterruptibly);
            executor.execute(release::acquireUninterruptibly);
            for (int i = 0; i < 3; i++) {
                assertThat(client.post("/mails", "").statusCode()).isEqualTo(202);
            }

            assertRefused(client.post("/mails", ""), 503);
            assertThat(client.limiter("mail").get("waiting").asInt()).isEqualTo(3);
        } finally {
            release.release(2);
        }
        SampleClient.await()
                .until(() -> log.getOut()
                                .lines()
                                .filter(line -> line.endsWith("Sent a mail"))
                                .count()
                        == 3);
    }

    @Test
    void secondBurstIsRefusedUntilTheFirstIsOver() {
        String slow = "{\"calls\": 1, \"workMillis\": 60000}";

        assertThat(client.post("/burst", slow).statusCode()).isEqualTo(202);
        assertThat(client.post("/burst", slow).statusCode()).isEqualTo(409);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"calls\": 0, \"workMillis\": 0}",
                "{\"calls\": 201, \"workMillis\": 0}",
                "{\"calls\": 1, \"workMillis\": 60001}",
                "{\"limiter\": \"none\", \"calls\": 1, \"workMillis\": 0}",
                "{}"
            })
    void burstOutsideItsBoundsGets400(String body) {
        assertThat(client.post("/burst", body).statusCode()).isEqualTo(400);
    }

    @Test
    void blankOrLongTextGets400WithTheCause() {
        assertThat(json(client.get("/reports?tenant=%20")).get("detail").asString())
                .isEqualTo("tenant must have from 1 to 100 characters, but has 0");
        assertThat(json(client.get("/search?query=" + "x".repeat(101)))
                        .get("detail")
                        .asString())
                .isEqualTo("query must have from 1 to 100 characters, but has 101");
    }

    private static void assertRefused(HttpResponse<String> answer, int status) {
        assertThat(answer.statusCode()).isEqualTo(status);
        assertThat(answer.headers().firstValue("Retry-After")).hasValue("1");
        assertThat(answer.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    }
}
