package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuotesTest extends RunningSample {

    @Test
    void fortyAtOnceGiveSixteenLiveAndTwentyFourFallbackAnswers() {
        // Loads the classes and opens the connections, so that the burst arrives together on a busy machine too.
        burst("/quotes?workMillis=0");
        long admittedBefore = client.limiter("quotes").get("admitted").asLong();
        long rejectedBefore = client.limiter("quotes").get("rejected").asLong();

        List<HttpResponse<String>> answers = burst("/quotes?workMillis=2000");

        assertThat(answers).extracting(HttpResponse::statusCode).containsOnly(200);
        assertThat(answers)
                .filteredOn(answer -> answer.body().startsWith("{\"source\":\"live\","))
                .hasSize(16);
        assertThat(answers)
                .filteredOn(answer -> answer.body().startsWith("{\"source\":\"fallback\",\"reason\":\"FULL\","))
                .hasSize(24);
        assertReportedEverywhere("admitted", admittedBefore + 16);
        assertReportedEverywhere("rejected", rejectedBefore + 24);
        assertReportedEverywhere("running", 0);
        assertReportedEverywhere("waiting", 0);
    }

    @Test
    void fallbackGivesTheLastLivePrice() {
        int live = json(client.get("/quotes")).get("priceCents").asInt();
        limiters.get("quotes").setQueueSize(0);
        hold(limiters.get("quotes"), 8);

        assertThat(client.get("/quotes?workMillis=60000").body())
                .isEqualTo("{\"source\":\"fallback\",\"reason\":\"FULL\",\"priceCents\":" + live + "}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "60001", "99999999999", "1.5", "soon"})
    void workOutsideItsBoundsGets400WithTheCause(String workMillis) {
        HttpResponse<String> answer = client.get("/quotes?workMillis=" + workMillis);

        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(json(answer).get("detail").asString()).contains("workMillis", workMillis);
    }

    @Test
    void liveChangeTakesEffectAtOnce() {
        HttpResponse<String> change = client.post(
                "/actuator/concurrencylimiters/quotes", "{\"maxConcurrent\": 0, \"queueTimeout\": \"10ms\"}");

        assertThat(change.statusCode()).isEqualTo(200);
        assertThat(json(client.get("/quotes")).get("reason").asString()).isEqualTo("TIMEOUT");
    }

    private List<HttpResponse<String>> burst(String path) {
        var sent = Stream.generate(() -> client.getAsync(path)).limit(40).toList();
        return sent.stream().map(CompletableFuture::join).toList();
    }

    private void assertReportedEverywhere(String figure, long expected) {
        long metrics = json(client.get("/actuator/metrics/concurrency.limiter." + figure + "?tag=name:quotes"))
                .at("/measurements/0/value")
                .asLong();
        OptionalDouble prometheus = client.get("/actuator/prometheus")
                .body()
                .lines()
                .filter(line -> line.matches("concurrency_limiter_" + figure + "(_total)?\\{name=\"quotes\".*"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .reduce(Double::sum);

        assertThat(client.limiter("quotes").get(figure).asLong())
                .as("%s at the endpoint", figure)
                .isEqualTo(expected);
        assertThat(metrics).as("%s in the metrics", figure).isEqualTo(expected);
        assertThat(prometheus).as("%s in Prometheus", figure).hasValue((double) expected);
    }
}
