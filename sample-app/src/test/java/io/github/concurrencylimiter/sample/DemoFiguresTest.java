package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the page draws is what happened, and when. */
@Tag("slow")
class DemoFiguresTest extends OpenDemoPage {

    @Test
    void stopEndsRunningAndWaitingCallsAlike() {
        fireBurstThatOutlastsTheTest();
        awaitText("#summary", "8 running, 8 waiting, 24 reached the fallback");
        long rejected = limiters.get("quotes").stats().rejected();

        browser.find("#stop").click();

        awaitText("#summary", "24 reached the fallback, 16 stopped");
        assertThat(limiters.get("quotes").stats().rejected()).isEqualTo(rejected);
    }

    @Test
    void stopEndsWaitersThatNoPermitCanReach() {
        hold(limiters.get("quotes"), 8);
        fireBurstThatOutlastsTheTest();
        awaitText("#summary", "8 waiting, 32 reached the fallback");

        browser.find("#stop").click();

        awaitText("#summary", "32 reached the fallback, 8 stopped");
    }

    @Test
    void hiddenTabDrawsRejectionsAsTheyHappen() {
        browser.driver().executeScript("Object.defineProperty(document, 'hidden', { value: true })");

        reject(3);

        await().until(() -> rejectionsInChart() == 3);
    }

    @Test
    void rejectionsWhileThePageWasFrozenAreNotDrawnAtNow() {
        browser.driver().executeScript("""
                const send = fetch;
                const thawed = new Promise((resolve) => { window.thaw = resolve; });
                window.held = 0;
                window.fetch = (url, options) => { held++; return thawed.then(() => send(url, options)); };""");
        await().until(() -> browser.number("held") > 0);
        long total = reject(3);

        browser.driver().executeScript("""
                const now = performance.now.bind(performance);
                performance.now = () => now() + 8000;
                thaw();""");

        awaitText("#rejected", String.valueOf(total));
        await().until(() -> browser.count("rect.running") > 0);
        assertThat(rejectionsInChart()).isZero();
    }

    @Test
    void reservedPermitsAreDrawnAndNamed() {
        browser.find("#limiter").sendKeys("database");
        browser.type("work", "1m" + Keys.ENTER);

        awaitText("#summary", "8 running, 10 waiting, 22 rejected");
        awaitText("#running", "8");
        assertThat(browser.count("#permits .reserved")).isEqualTo(2);
        assertThat(browser.text("#running-note")).contains("2 are reserved");
        assertThat(browser.text("#reasons")).contains("reserved");
    }

    /** Returns the limiter's total. */
    private long reject(int calls) {
        ConcurrencyLimiter quotes = limiters.get("quotes");
        hold(quotes, 8);
        for (int i = 0; i < calls; i++) {
            assertThat(quotes.tryAcquire()).isEmpty();
        }
        return quotes.stats().rejected();
    }
}
