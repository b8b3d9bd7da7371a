package io.github.concurrencylimiter.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The Markdown pages of the project. */
final class Manual {

    static final Path README = Path.of("../README.md");
    static final Path DOCS = Path.of("../docs");

    private Manual() {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(DOCS)) {
            return Stream.concat(
                            Stream.of(README, Path.of("../CONTRIBUTING.md"), Path.of("../sample-app/README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }
}
