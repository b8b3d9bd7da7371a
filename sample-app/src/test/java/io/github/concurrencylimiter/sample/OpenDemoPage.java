package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.logging.LogType;

/** Runs each test with the page open on a phone, and again on a desktop. No test may leave it wider than its window. */
@ParameterizedClass(name = "{0} px")
@CsvSource({"390, 664", "1366, 720"})
abstract class OpenDemoPage extends RunningSample {

    static Browser browser;

    @Parameter(0)
    int width;

    @Parameter(1)
    int height;

    @BeforeAll
    static void startBrowser(@TempDir Path profile) throws IOException {
        browser = Browser.start(profile);
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
            browser = null;
        }
    }

    @BeforeEach
    void openPage() {
        browser.setViewport(width, height);
        browser.driver().manage().logs().get(LogType.BROWSER); // Reading the console empties it.
        open(client);
    }

    static void open(SampleClient sample) {
        browser.driver().get(sample.uri("/").toString());
        awaitText("#limit", "8");
    }

    @AfterEach
    void assertNoSidewaysScrolling() {
        assertThat(browser.number("innerWidth")).isEqualTo(width);
        assertThat(browser.number("document.documentElement.scrollWidth"))
                .isEqualTo(browser.number("document.documentElement.clientWidth"));
    }

    void fireBurstThatOutlastsTheTest() {
        limiters.get("quotes").setQueueTimeout(SampleClient.PATIENCE.multipliedBy(2));
        browser.type("work", "1m");
        browser.find("#fire").click();
    }

    static void awaitText(String selector, String text) {
        await().untilAsserted(
                        () -> assertThat(browser.text(selector)).as(selector).isEqualTo(text));
    }

    static void awaitTextContaining(String selector, String... parts) {
        await().untilAsserted(
                        () -> assertThat(browser.text(selector)).as(selector).contains(parts));
    }

    static void assertInView(String selector) {
        String box = "document.querySelector('" + selector + "').getBoundingClientRect()";
        assertThat(browser.number(box + ".height")).as("height of " + selector).isPositive();
        assertThat(browser.number(box + ".top")).as("top of " + selector).isNotNegative();
        assertThat(browser.number("Math.floor(" + box + ".bottom)"))
                .as("bottom of " + selector)
                .isLessThanOrEqualTo(browser.number("innerHeight"));
    }

    static double rejectionsInChart() {
        return browser.number(
                "[...document.querySelectorAll('rect.rejected')].reduce((sum, bar) => sum + bar.height.baseVal.value, 0)");
    }

    /** For a person to look at. */
    void saveScreenshot(String name) throws IOException {
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(
                directory.resolve(name + "-" + width + ".png"), browser.driver().getScreenshotAs(OutputType.BYTES));
    }
}
