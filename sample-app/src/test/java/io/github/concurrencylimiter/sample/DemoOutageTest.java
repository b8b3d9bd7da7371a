package io.github.concurrencylimiter.sample;

import static io.github.concurrencylimiter.sample.SampleClient.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.fixtures.Programs;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page of a sample in a process of its own, which freezes, dies and comes back. */
@Tag("slow")
class DemoOutageTest extends OpenDemoPage {

    /** How many of the chart's milliseconds lie between its newest bar and now. */
    private static final String AGE_OF_NEWEST_BAR = """
            15000 - Math.max(...[...document.querySelectorAll('rect')]
                .map(bar => bar.x.baseVal.value + bar.width.baseVal.value))""";

    private final SampleClient sample = new SampleClient(RedisServer.freePort());
    private Process process;

    @Test
    void pageSaysWhenThereIsNoAnswerAndRecoversByItself() throws IOException {
        startSample();
        open(sample);
        fireBurstThatOutlastsTheTest();
        awaitText("#running", "8");

        Programs.signal(process, "STOP");
        awaitTextContaining("#offline", "does not answer");
        // By the page's own clock: it has spoken long before a request times out, and the chart moves on with no data.
        assertThat(browser.number(AGE_OF_NEWEST_BAR)).isBetween(1_000.0, 9_000.0);
        await().until(() -> browser.number(AGE_OF_NEWEST_BAR) > 3_000);
        saveScreenshot("frozen");
        Programs.signal(process, "CONT");
        awaitText("#offline", "");

        killSample();
        awaitTextContaining("#offline", "does not answer");
        browser.find("#fire").sendKeys(Keys.ENTER);
        awaitText("#burst-result", "The application did not answer.");

        startSample();
        awaitText("#offline", "");
        awaitText("#burst-result", "");
        awaitText("#running", "0");
        awaitText("#calls-title", "No calls yet");
        browser.find("#fire").click();
        awaitText("#rejected", "24");
    }

    private void startSample() throws IOException {
        process = ChildJvm.with(
                        "-XX:TieredStopAtLevel=1", SampleApplication.class.getName(), "--server.port=" + sample.port())
                .redirectOutput(Path.of("target", "outage-sample.log").toFile())
                .start();
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> sample.get("/burst").statusCode() == 200);
    }

    @AfterEach
    void killSample() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
