package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Priority;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Each scenario shows what its sentence promises. */
@Tag("slow")
class DemoScenariosTest extends OpenDemoPage {

    @Test
    void everyCheckoutGetsThroughAFloodOfBrowsing() throws IOException {
        long lowBefore = limiters.get("database").stats().rejected(Priority.LOW);
        play("checkout", "database");

        awaitTextContaining("#calls", "Checkouts: 6 live");
        assertThat(browser.text(".group p")).startsWith("Browsing").endsWith("26 rejected");
        assertThat(browser.text("#reasons")).contains("FULL", "EVICTED");
        assertThat(limiters.get("database").stats().rejected(Priority.LOW) - lowBefore)
                .isEqualTo(26);
        assertThat(rejectionsInChart()).isEqualTo(26);
        assertInView("#calls");
        saveScreenshot("checkout");
    }

    @Test
    void quietTenantsLoseNoCallBesideANoisyOne() throws IOException {
        play("tenants", "exports");

        awaitTextContaining("#calls", "Quiet tenant A: 2 live", "Quiet tenant B: 2 live");
        assertThat(browser.text(".group p")).startsWith("Noisy tenant").endsWith("rejected");
        assertInView("#calls");
        saveScreenshot("tenants");
    }

    @Test
    void observingCountsWhatEnforcingThenRejects() throws IOException {
        long countedBefore = limiters.get("search").stats().wouldReject();
        play("observe", "search");

        awaitText("#running", "12");
        assertThat(browser.text("#limit")).isEqualTo("4");
        assertThat(browser.find("[name=observeOnly]").isSelected()).isTrue();
        saveScreenshot("observe");

        awaitTextContaining(
                "#calls", "While observing: 12 live", "While enforcing (observing counted 8): 4 live, 8 rejected");
        assertThat(browser.text("#totals")).contains((countedBefore + 8) + " would have been rejected");
        assertThat(browser.find("[name=observeOnly]").isSelected()).isFalse();
        assertInView("#calls");
    }

    @Test
    void stuckCallIsTheOldestHolderUntilItIsStopped() throws IOException {
        play("stuck", "carrier");

        await().until(() -> browser.count("#holders tr") == 2);
        assertInView("#holders");
        assertInView("#stop");
        assertInView(".group");
        saveScreenshot("stuck");

        browser.driver().navigate().refresh();
        awaitText("#name", "carrier");
        awaitTextContaining("#calls", "The stuck call: 1 running", "The others: 6 live");
        assertThat(browser.text("#holders tr")).contains("CarrierClient.rateCents", "burst-");
        assertThat(browser.number("parseFloat(document.querySelector('#holders td').innerText)"))
                .isGreaterThan(6);

        browser.find("#stop").click();
        awaitTextContaining("#holders", "nobody");
    }

    @Test
    void scenarioReplacesOneThatIsUnderWayAndThatOneStopsObserving() {
        play("observe", "search");
        awaitText("#running", "12");

        play("stuck", "carrier");

        assertThat(limiters.get("search").stats().running()).isZero();
        assertThat(limiters.get("search").stats().observeOnly()).isFalse();
    }

    /** Plays it on a limiter that a visitor has changed, and sees its figures, its sentence and Stop come into view. */
    private void play(String scenario, String limiter) {
        String change = """
                {"maxConcurrent": 3, "queueSize": 1, "queueTimeout": "0s", "observeOnly": true, "trackHolders": false}""";
        assertThat(client.post("/actuator/concurrencylimiters/" + limiter, change)
                        .statusCode())
                .isEqualTo(200);

        browser.find("#" + scenario).sendKeys(Keys.ENTER);
        awaitText("#name", limiter);
        awaitText("#hint", browser.text("#" + scenario + "-hint"));
        assertThat(browser.number("document.getElementById('running').getBoundingClientRect().top"))
                .isBetween(0.0, height / 2.0);
        awaitTextContaining("#calls-result", "put back");
        assertInView("#calls-result");
        assertInView("#stop");
    }
}
