package io.github.concurrencylimiter.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.LimiterStats;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** Values as people type them, and the messages that answer. */
@Tag("slow")
class DemoFormsTest extends OpenDemoPage {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' 5 Seconds ' | 5000
            1.5s          | 1500
            1,5 s         | 1500
            ２５０ms       | 250
            2 min         | 120000
            """)
    void timeoutIsUnderstoodAsItWasMeant(String typed, long millis) {
        submit("queueTimeout", typed);

        awaitText("#resize-result", "Applied.");
        assertThat(limiters.get("quotes").stats().queueTimeout()).isEqualTo(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queueTimeout  | 5                     | Timeout needs a unit, as in 5s or 5ms, but is “5”.
            queueTimeout  | 9999d                 | Timeout can be at most 10m
            queueTimeout  | 99999999999999999999s | Timeout can be at most 10m
            queueTimeout  | -1s                   | Timeout must be 0 or more
            queueTimeout  | 1,500ms               | Timeout must be a time such as 500ms or 1.5s
            maxConcurrent | 1e2                   | Limit must be a whole number from 0 to 200
            queueSize     | ''                    | Queue must be a whole number from 0 to 200, but is empty.
            work          | 5                     | Each takes needs a unit
            work          | 2m                    | Each takes can be at most 1m
            calls         | 10s                   | Calls must be a whole number from 1 to 200
            """)
    void valueIsRefusedWithItsCauseAndChangesNothing(String field, String typed, String cause) {
        submit(field, typed);

        awaitTextContaining("form:has([name=" + field + "][aria-invalid]) output", cause);
        assertInView("output.problem:not(:empty)");
        assertThat(limiters.get("quotes").stats())
                .extracting(LimiterStats::limit, LimiterStats::queueSize, LimiterStats::queueTimeout)
                .containsExactly(8, 8, Duration.ofSeconds(10));
    }

    @Test
    void tenSecondsOfWorkAreNotTenMilliseconds() {
        browser.driver().executeScript("""
                const send = fetch;
                window.fetch = (url, options) => { window.sent ??= options.body; return send(url, options); };""");
        browser.type("calls", "1");
        submit("work", "10s");

        awaitText("#summary", "1 running");
        assertThat(browser.number("JSON.parse(sent).workMillis")).isEqualTo(10_000);
    }

    @Test
    void timeoutOfZeroIsNamedAsTheCauseOfRejections() {
        submit("queueTimeout", "0");
        awaitText("#waiting-note", "No new call waits: the timeout is 0.");
        submit("work", "1m");

        awaitText("#summary", "8 running, 32 reached the fallback");
        assertThat(browser.text("#reasons")).contains("FULL", "the timeout is 0");
    }

    @Test
    void appliedGoesAtTheNextActionAndWhenSomeoneElseChangesTheLimiter() {
        submit("maxConcurrent", "9");
        awaitText("#resize-result", "Applied.");
        browser.find("#stop").click();
        awaitText("#resize-result", "");

        submit("maxConcurrent", "10");
        awaitText("#resize-result", "Applied.");
        browser.type("queueSize", "3");
        awaitText("#resize-result", "");

        browser.find("#apply").click();
        awaitText("#resize-result", "Applied.");
        limiters.get("quotes").setMaxConcurrent(11);
        awaitText("#resize-result", "");
    }

    @Test
    void stillUnderWayGoesWhenTheBurstEnds() throws IOException {
        fireBurstThatOutlastsTheTest();
        awaitText("#running", "8");
        browser.find("#fire").click();
        awaitTextContaining("#burst-result", "still under way");
        saveScreenshot("under-way");

        client.delete("/burst");

        awaitText("#burst-result", "");
    }

    @Test
    void applyThatGetsNoAnswerSaysSoUntilTheChangeIsInForce() {
        browser.driver().executeScript("""
                const send = fetch;
                window.fetch = (url, options) => (options.method === 'POST' ? Promise.reject() : send(url, options));""");
        submit("maxConcurrent", "9");
        awaitTextContaining("#resize-result", "did not answer");

        hold(limiters.get("quotes"), 1);
        awaitText("#running", "1");
        assertThat(browser.text("#resize-result")).contains("did not answer", "not in force");
        assertThat(browser.count(".unapplied")).isEqualTo(1);

        limiters.get("quotes").setMaxConcurrent(9);
        awaitText("#resize-result", "");
        assertThat(browser.count(".unapplied")).isZero();
    }

    @Test
    void doubleClickActsOnce() {
        browser.driver().executeScript("""
                const send = fetch;
                window.posts = 0;
                window.fetch = (url, options) => { posts += options.method === 'POST'; return send(url, options); };""");
        browser.type("maxConcurrent", "9");
        new Actions(browser.driver()).doubleClick(browser.find("#apply")).perform();
        awaitText("#resize-result", "Applied.");
        browser.type("work", "1m");
        new Actions(browser.driver()).doubleClick(browser.find("#fire")).perform();

        awaitText("#running", "9");
        assertThat(browser.number("posts")).isEqualTo(2);
        assertThat(browser.count(".problem:not(:empty)")).isZero();
    }

    private static void submit(String field, String text) {
        browser.type(field, text + Keys.ENTER);
    }
}
