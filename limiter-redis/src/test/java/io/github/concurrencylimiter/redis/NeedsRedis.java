package io.github.concurrencylimiter.redis;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** Skips a test class without redis-server, except in CI, where it must fail. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf("io.github.concurrencylimiter.redis.RedisServer#isInstalledOrRequired")
@interface NeedsRedis {}
