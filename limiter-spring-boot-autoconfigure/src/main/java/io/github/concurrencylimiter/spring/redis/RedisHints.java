package io.github.concurrencylimiter.spring.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What this package and limiter-redis look up by name, for a native image. */
public final class RedisHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources().registerPattern("io/github/concurrencylimiter/redis/*.lua");
        ReflectionHints reflection = hints.reflection();
        reflection.registerType(RedisClient.class, type -> type.withField("redisURI"));
        reflection.registerType(
                RedisClusterClient.class, type -> type.withMethod("getInitialUris", List.of(), ExecutableMode.INVOKE));
        reflection.registerTypeIfPresent(loader, SpringDataRedis.FACTORY);
        reflection.registerTypeIfPresent(
                loader,
                SpringDataRedis.LETTUCE_FACTORY,
                type -> type.withMethod(SpringDataRedis.NATIVE_CLIENT, List.of(), ExecutableMode.INVOKE));
        SpringDataRedis.CONNECTION_DETAILS.forEach(name -> reflection.registerTypeIfPresent(loader, name));
    }
}
