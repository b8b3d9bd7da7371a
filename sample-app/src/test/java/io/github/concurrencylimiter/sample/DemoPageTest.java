package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.logging.LogType;

class DemoPageTest extends RunningSample {

    private static Browser browser;

    @BeforeAll
    static void startBrowser(@TempDir Path profile) throws IOException {
        browser = Browser.start(profile);
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void openPage() {
        browser.driver().manage().logs().get(LogType.BROWSER); // Reading the console empties it.
        browser.driver().get(client.uri("/").toString());
        awaitText("#limit", "8");
    }

    @Test
    void buttonShowsEightRunningEightWaitingAndTheFallbacks() throws IOException {
        long rejectedBefore = limiters.get("quotes").stats().rejected();
        fireBurstThatOutlastsTheTest();

        awaitText("#running", "8");
        awaitText("#waiting", "8");
        awaitText("#rejected", String.valueOf(rejectedBefore + 24));
        awaitText("#summary", "16 running or waiting, 24 reached the fallback");
        assertThat(browser.count("#permits .taken")).isEqualTo(8);
        assertThat(browser.count("#places .taken")).isEqualTo(8);
        assertThat(browser.count("#calls .fallback")).isEqualTo(24);
        assertThat(browser.find("#reasons").getText()).contains("FULL", "every place in the queue was taken");
        Files.write(Path.of("target", "demo.png"), browser.driver().getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void raisingTheLimitAdmitsWaitersAndStopEndsTheBurst() {
        fireBurstThatOutlastsTheTest();
        awaitText("#summary", "16 running or waiting, 24 reached the fallback");

        browser.type("maxConcurrent", "16");
        browser.find("#apply").click();
        awaitText("#running", "16");
        awaitText("#waiting", "0");

        browser.find("#stop").click();
        awaitText("#summary", "24 reached the fallback, 16 stopped");
        awaitText("#running", "0");
    }

    @Test
    void refusedChangeShowsItsCauseAsText() {
        browser.type("queueTimeout", "<b>soon</b>");
        browser.find("#apply").click();

        await().untilAsserted(() ->
                assertThat(browser.find("#resize-result").getText()).contains("<b>soon</b>"));
        assertThat(browser.count("#resize-result b")).isZero();
    }

    @Test
    void pageLoadsOnlyFromTheSampleAndNamesEveryControl() {
        browser.type("calls", "3");
        browser.type("workMillis", "0");
        browser.find("#fire").click();
        awaitText("#summary", "3 live");

        assertThat(browser.driver().executeScript("return performance.getEntriesByType('resource').map(r => r.name)"))
                .asInstanceOf(InstanceOfAssertFactories.list(String.class))
                .isNotEmpty()
                .allMatch(url -> url.startsWith(client.uri("/").toString()));
        assertThat(browser.driver().manage().logs().get(LogType.BROWSER)).isEmpty();
        assertThat(browser.driver().findElements(By.cssSelector("input, button, a, svg, #calls li")))
                .extracting(WebElement::getAccessibleName)
                .contains("Fire burst", "Call 3: live")
                .noneMatch(String::isBlank);
    }

    private void fireBurstThatOutlastsTheTest() {
        limiters.get("quotes").setQueueTimeout(SampleClient.PATIENCE.multipliedBy(2));
        browser.type("workMillis", "60000");
        browser.find("#fire").click();
    }

    private static void awaitText(String selector, String text) {
        await().untilAsserted(() ->
                assertThat(browser.find(selector).getText()).as(selector).isEqualTo(text));
    }
}
