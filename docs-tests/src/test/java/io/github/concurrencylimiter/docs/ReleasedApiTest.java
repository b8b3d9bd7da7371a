package io.github.concurrencylimiter.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.LimiterListener;
import io.github.concurrencylimiter.spring.client.LimiterExchangeFilter;
import io.github.concurrencylimiter.spring.client.LimiterRequestInterceptor;
import io.github.concurrencylimiter.spring.web.ReactiveRefusalWriter;
import io.github.concurrencylimiter.spring.web.ServletRefusalWriter;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Holds the API to its description at the last release, which needs neither that release's jars nor its commit. */
class ReleasedApiTest {

    private static final Path RELEASED = Path.of("released-api.txt");
    /** Released lines that were given up on purpose. The changelog has the upgrade step of each. */
    private static final Path REMOVED = Path.of("removed-api.txt");

    private static final Path TODAY = Path.of("target", "api.txt");

    /** Without their sub-packages. */
    private static final List<String> API_PACKAGES = List.of(
            "io.github.concurrencylimiter",
            "io.github.concurrencylimiter.spi",
            "io.github.concurrencylimiter.redis",
            "io.github.concurrencylimiter.grpc",
            "io.github.concurrencylimiter.spring",
            "io.github.concurrencylimiter.spring.test");

    /** These may gain no abstract method. The other interfaces say that they are not for implementing. */
    private static final Set<Class<?>> IMPLEMENTED_BY_USERS = Set.of(
            Limiter.Task.class,
            Limiter.VoidTask.class,
            LimiterListener.class,
            ServletRefusalWriter.class,
            ReactiveRefusalWriter.class);

    /** Their package also has public types that only the wiring uses. */
    private static final Set<Class<?>> CLIENT_TYPES =
            Set.of(LimiterRequestInterceptor.class, LimiterExchangeFilter.class);

    @Test
    void everythingThatWasReleasedIsStillThere() throws Exception {
        List<String> today = apiTypes().stream()
                .flatMap(type -> ApiDescription.of(type, IMPLEMENTED_BY_USERS.contains(type)))
                .distinct()
                .sorted()
                .toList();
        Files.write(TODAY, today);

        assertThat(Files.readAllLines(RELEASED))
                .isNotEmpty()
                .filteredOn(line -> !today.contains(line))
                .as("lines of %s that %s lacks; each would break a user's program", RELEASED, TODAY)
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(REMOVED));
    }

    private static Set<Class<?>> apiTypes() throws IOException, ClassNotFoundException {
        Set<Class<?>> types = new HashSet<>(IMPLEMENTED_BY_USERS);
        types.addAll(CLIENT_TYPES);
        for (String name : API_PACKAGES) {
            String pattern = "classpath*:" + name.replace('.', '/') + "/*.class";
            for (Resource file : new PathMatchingResourcePatternResolver().getResources(pattern)) {
                Class<?> type = Class.forName(name + "." + file.getFilename().replace(".class", ""));
                if (isPublic(type)) {
                    types.add(type);
                }
            }
        }
        return types;
    }

    private static boolean isPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isPublic(type.getEnclosingClass()));
    }
}
