package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

@Tag("slow")
class DemoPageTest extends OpenDemoPage {

    @Test
    void buttonShowsEightRunningEightWaitingAndTheFallbacks() throws IOException {
        long rejectedBefore = limiters.get("quotes").stats().rejected();
        fireBurstThatOutlastsTheTest();

        awaitText("#running", "8");
        awaitText("#waiting", "8");
        awaitText("#rejected", String.valueOf(rejectedBefore + 24));
        awaitText("#summary", "8 running, 8 waiting, 24 reached the fallback");
        assertThat(browser.count("#permits .taken")).isEqualTo(8);
        assertThat(browser.count("#places .taken")).isEqualTo(8);
        assertThat(browser.count("#calls .fallback")).isEqualTo(24);
        assertThat(browser.find("#reasons").getText()).contains("FULL", "every place in the queue was taken");
        assertThat(browser.find("#calls .running").getCssValue("background-color"))
                .isNotEqualTo(browser.find("#calls .waiting").getCssValue("background-color"));
        saveScreenshot("burst");
    }

    @Test
    void raisingTheLimitAdmitsWaitersAndStopEndsTheBurst() {
        fireBurstThatOutlastsTheTest();
        awaitText("#summary", "8 running, 8 waiting, 24 reached the fallback");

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
        browser.type("work", "0");
        browser.find("#fire").click();
        awaitText("#summary", "3 live");

        assertThat(browser.driver().executeScript("return performance.getEntriesByType('resource').map(r => r.name)"))
                .asInstanceOf(InstanceOfAssertFactories.list(String.class))
                .isNotEmpty()
                .allMatch(url -> url.startsWith(client.uri("/").toString()));
        assertThat(browser.driver().manage().logs().get(LogType.BROWSER)).isEmpty();
        assertThat(browser.driver().findElements(By.cssSelector("input, select, button, a, svg, #calls li")))
                .extracting(WebElement::getAccessibleName)
                .contains("Fire burst", "Call 3: live")
                .noneMatch(String::isBlank);
    }

    @Test
    void burstCanBeFiredAtAnotherLimiterFromTheKeyboardAlone() {
        new Actions(browser.driver())
                .sendKeys(Keys.TAB, "mail", Keys.TAB, "7", Keys.TAB, "1m", Keys.ENTER)
                .perform();

        awaitText("#name", "mail");
        awaitText("#summary", "2 running, 3 waiting, 2 rejected");
        assertThat(browser.find("[name=queueTimeout]").isDisplayed()).isFalse();

        browser.find("#stop").sendKeys(Keys.ENTER);
        awaitText("#summary", "2 rejected, 5 stopped");
    }

    @Test
    void smallestLimiterLeavesThePageItsWidth() {
        limiters.get("quotes").setMaxConcurrent(1);
        limiters.get("quotes").setQueueSize(0);

        awaitText("#capacity", "0");
        awaitText("#limit", "1");
        assertNoSidewaysScrolling();
    }

    @Test
    void pageExplainsItsWords() {
        assertThat(browser.text("body"))
                .contains("permits, and a call needs one to run")
                .contains("live: it ran, and gave a real answer")
                .contains("fallback: it was rejected, and got a cheap substitute answer")
                .contains("applies only to calls that begin to wait after the change");
    }
}
