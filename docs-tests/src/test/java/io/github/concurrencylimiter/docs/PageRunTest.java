package io.github.concurrencylimiter.docs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A page with a wrong example must fail. */
class PageRunTest {

    private static final String PASSING_CHECK = "<!-- check\nassertThat(1).isOne();\n-->\n";

    @TempDir
    Path directory;

    @Test
    void importThatOnlyACommentHasIsAnErrorOnThePagesLine() {
        assertFails("""
                <!-- given
                import java.time.Duration;
                -->
                ```java
                Duration wait = Duration.ZERO;
                ```
                """ + PASSING_CHECK, "ShownStatements.java:5: error");
    }

    @Test
    void checkSeesWhatTheShownStatementsDid() {
        assertFails("""
                ```java
                int limit = twice(4);
                ```
                <!-- given
                int twice(int number) { return 2 * number; }
                -->
                <!-- check
                assertThat(limit).as("the limit").isEqualTo(9);
                -->
                """, "the limit");
    }

    @Test
    void pageThatChecksNothingFails() {
        assertFails("```java\nint limit = 8;\n```\n", "has a check or a test");
    }

    @Test
    void shownTestIsRun() {
        assertFails("""
                ```java
                import org.junit.jupiter.api.Test;

                class WrongTest {
                    @Test
                    void fails() { throw new IllegalStateException("it ran"); }
                }
                ```
                """, "it ran");
    }

    @Test
    void limitedMethodThatNoCheckCallsFails() {
        assertFails("""
                ```java
                import io.github.concurrencylimiter.spring.ConcurrencyLimited;

                @ConcurrencyLimited("orders")
                public void place() {}
                ```
                ```yaml
                concurrency-limiter.instances.orders.max-concurrent: 1
                ```
                """ + PASSING_CHECK, "calls that the checks made to the limiter 'orders'");
    }

    @Test
    void urlThatCannotBeRedirectedStopsThePageBeforeItRuns() {
        assertFails("```java\nString url = \"https://\" + \"shop.example\";\n```\n" + PASSING_CHECK, "the hosts");
    }

    private void assertFails(String markdown, String cause) {
        assertThatThrownBy(() -> PageRun.run(markdown, directory)).hasMessageContaining(cause);
    }
}
