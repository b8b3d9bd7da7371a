package consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class InstalledJarsTest {

    private static final String GROUP = "io.github.concurrencylimiter";

    private final List<Path> jars = Arrays.stream(
                    System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(entry -> entry.getFileName().toString().startsWith("limiter-"))
            .toList();

    @Test
    void eachHasAModuleName() {
        assertThat(ModuleFinder.of(jars.toArray(Path[]::new)).findAll())
                .extracting(module -> module.descriptor().name())
                .contains(GROUP, GROUP + ".spring", GROUP + ".spring.starter")
                .isSubsetOf(GROUP, GROUP + ".spring", GROUP + ".spring.starter", GROUP + ".redis", GROUP + ".grpc");
    }

    @Test
    void eachWithCodeHasSourcesAndJavadoc() {
        assertThat(jars)
                .filteredOn(jar -> !jar.getFileName().toString().contains("starter"))
                .isNotEmpty()
                .allSatisfy(jar -> {
                    String name = jar.getFileName().toString();
                    assertThat(jar.resolveSibling(name.replace(".jar", "-sources.jar")))
                            .isNotEmptyFile();
                    assertThat(jar.resolveSibling(name.replace(".jar", "-javadoc.jar")))
                            .isNotEmptyFile();
                });
    }
}
