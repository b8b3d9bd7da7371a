package io.github.concurrencylimiter.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.opentest4j.TestAbortedException;

/** Every page that shows Java. {@code -Dpage=http} runs only docs/http.md. */
class ManualExamplesTest {

    static List<Path> pages() throws IOException {
        String wanted = System.getProperty("page", "") + ".md";
        List<Path> pages = new ArrayList<>();
        for (Path page : Manual.pages()) {
            if (page.toString().endsWith(wanted) && Files.readString(page).contains("```java")) {
                pages.add(page);
            }
        }
        return pages;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    @Timeout(120)
    void examplesCompileAndRun(Path page, @TempDir Path directory) throws IOException {
        String markdown = Files.readString(page);
        try {
            PageRun.run(markdown, directory);
        } catch (TestAbortedException skipped) {
            throw skipped;
        } catch (Throwable failure) {
            // Maven's summary would not say which page it was.
            throw new AssertionError(page + ": " + failure, failure);
        }
    }
}
